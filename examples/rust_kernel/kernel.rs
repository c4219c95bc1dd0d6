//! Sums the squares of some numbers: first within each work-group, in local memory, and then across the groups.
//!
//!     rustc --edition=2021 --crate-type=lib --emit=llvm-bc -O -Cpanic=abort kernel.rs
#![no_std]

use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

// OpenCL C's builtins, by their mangled names.
extern "C" {
    #[link_name = "_Z13get_global_idj"]
    fn get_global_id(dimension: u32) -> usize;
    #[link_name = "_Z12get_local_idj"]
    fn get_local_id(dimension: u32) -> usize;
    #[link_name = "_Z7barrierj"]
    fn barrier(fences: u32);
}

const LOCAL_MEMORY_FENCE: u32 = 1;
const GROUP_SIZE: usize = 64;

/// Each work-group has its own.
#[link_section = ".local"]
static mut PARTIAL_SUMS: MaybeUninit<[u64; GROUP_SIZE]> = MaybeUninit::uninit();

/// # Safety
/// `numbers` has `count` elements, and each work-group has `GROUP_SIZE` work-items.
#[no_mangle]
pub unsafe extern "C" fn k_sum_of_squares(numbers: *const u32, count: usize, total: &AtomicU64) {
    let numbers = core::slice::from_raw_parts(numbers, count);
    let (sums, me) = ((&raw mut PARTIAL_SUMS).cast::<u64>(), get_local_id(0));
    *sums.add(me) = numbers.get(get_global_id(0)).map_or(0, |&number| u64::from(number).pow(2));

    let mut adders = GROUP_SIZE / 2;
    while adders > 0 {
        barrier(LOCAL_MEMORY_FENCE);
        if me < adders {
            *sums.add(me) += *sums.add(me + adders);
        }
        adders /= 2;
    }
    if me == 0 {
        assert!(*sums < 1 << 60, "the total could overflow");
        total.fetch_add(*sums, Relaxed);
    }
}
