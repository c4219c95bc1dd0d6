#![no_std]
use core::sync::atomic::{AtomicU32, Ordering::*};
#[no_mangle] pub unsafe extern "C" fn k_spin(lock: &AtomicU32, total: *mut u64) {
    let mut done = false;
    while !(&raw const done).read_volatile() {
        if lock.compare_exchange_weak(0, 1, Acquire, Relaxed).is_ok() {
            *total += 1;
            lock.store(0, Release);
            (&raw mut done).write_volatile(true);
        }
    }
}
