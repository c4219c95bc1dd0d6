// What comes before each kernel here.
#![no_std]
#![allow(unused, static_mut_refs)]

use core::mem::MaybeUninit;
use core::slice::{from_raw_parts, from_raw_parts_mut};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

extern "C" {
    #[link_name = "_Z13get_global_idj"]
    fn get_global_id(dimension: u32) -> usize;
    #[link_name = "_Z15get_global_sizej"]
    fn get_global_size(dimension: u32) -> usize;
    #[link_name = "_Z12get_local_idj"]
    fn get_local_id(dimension: u32) -> usize;
    #[link_name = "_Z12get_group_idj"]
    fn get_group_id(dimension: u32) -> usize;
    #[link_name = "_Z7barrierj"]
    fn barrier(fences: u32);
    fn sqrtf(x: f32) -> f32;
}
