// The negation and the magnitude of the least integer, which wrap, in each operation that reads their sign.
#![no_std]
extern "C" {
    #[link_name = "_Z13get_global_idj"]
    fn get_global_id(dim: u32) -> usize;
}

#[no_mangle]
pub unsafe extern "C" fn k(input: *const u64, out: *mut u64) {
    let i = get_global_id(0);
    let mut digest = 0u64;
    macro_rules! each_use {
        ($signed:ty, $unsigned:ty, $wrap:expr) => {
            let read = || (input.add(i).read_volatile() << (<$signed>::BITS - 8)) as $signed;
            let (wrapped, other) = (|| $wrap(read()), || read() >> 3 | 2);
            for result in [
                (wrapped() > other()) as u64,
                (wrapped() == read() & -2) as u64,
                (wrapped() as f32).to_bits() as u64,
                (wrapped() >> 2) as u64,
                (wrapped() as $unsigned >> 2) as u64,
                wrapped().checked_div(other()).unwrap_or(1) as u64,
                wrapped().checked_rem(other() | 1).unwrap_or(1) as u64,
                wrapped().max(other()) as u64,
                wrapped().saturating_add(other()) as u64,
                wrapped() as i64 as u64,
            ] {
                digest = digest.wrapping_mul(1000003) ^ result;
            }
        };
        ($($signed:ty, $unsigned:ty);*) => {$(
            each_use!($signed, $unsigned, <$signed>::wrapping_neg);
            each_use!($signed, $unsigned, <$signed>::wrapping_abs);
        )*};
    }
    each_use!(i8, u8; i16, u16; i32, u32; i64, u64);
    *out.add(i) = digest;
}
