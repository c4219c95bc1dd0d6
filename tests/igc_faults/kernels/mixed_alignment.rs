// The slots of two functions that IGC inlines share a place, and the larger one is only of bytes.
#![no_std]
extern "C" {
    #[link_name = "_Z13get_global_idj"]
    fn get_global_id(dim: u32) -> usize;
}
#[no_mangle]
pub fn of_bytes(x: u64) -> u64 {
    let mut bytes = [0u8; 601];
    unsafe { (&raw mut bytes[x as usize % 601]).write_volatile(x as u8) };
    bytes[(x * x) as usize % 601] as u64
}
#[no_mangle]
pub fn of_words(x: u64) -> u64 {
    let mut words = [0u64; 70];
    unsafe { (&raw mut words[x as usize % 70]).write_volatile(x) };
    words[(x * x) as usize % 70]
}
#[no_mangle]
pub unsafe extern "C" fn k(input: *const u64, out: *mut u64) {
    let x = *input.add(get_global_id(0));
    *out.add(get_global_id(0)) = of_words(of_bytes(x) + x);
}
