// All the operands are below 0, which is what idle lanes count as.
#![no_std]
use core::sync::atomic::{AtomicI16, Ordering::Relaxed};
extern "C" {
    #[link_name = "_Z13get_global_idj"]
    fn get_global_id(dim: u32) -> usize;
    #[link_name = "_Z7barrierj"]
    fn barrier(flags: u32);
}
#[link_section = ".local"]
static mut GREATEST: core::mem::MaybeUninit<i16> = core::mem::MaybeUninit::uninit();
#[no_mangle]
pub unsafe extern "C" fn k(input: *const u64, out: *mut u64) {
    let (i, greatest) = (get_global_id(0), AtomicI16::from_ptr((&raw mut GREATEST).cast()));
    greatest.store(-999, Relaxed);
    barrier(1);
    if i % 16 < 5 {
        greatest.fetch_max(!(*input.wrapping_add(i) as i16), Relaxed);
    }
    barrier(1);
    *out.wrapping_add(i) = greatest.load(Relaxed) as u64;
}
