#[link_section = ".local"]
static mut SUMS: MaybeUninit<[u32; 256]> = MaybeUninit::uninit();

#[no_mangle]
pub unsafe extern "C" fn k(input: *const u32, totals: *mut u32, n: u32) {
    let (input, sums, me) = (from_raw_parts(input, n as usize), SUMS.as_mut_ptr().cast::<u32>(), get_local_id(0));
    let (mut i, mut sum) = (get_global_id(0), 0u32);
    while i < input.len() {
        sum = sum.wrapping_add(input[i]);
        i += get_global_size(0);
    }
    *sums.add(me) = sum;
    let mut half = 128;
    while half > 0 {
        barrier(1);
        if me < half {
            *sums.add(me) = (*sums.add(me)).wrapping_add(*sums.add(me + half));
        }
        half /= 2;
    }
    if me == 0 {
        *totals.add(get_group_id(0)) = *sums;
    }
}
