//! Operations of a whole work-group. All of its work-items must reach the same call.

use crate::{
    Number,
    collective::{WORK_GROUP, folds},
    machine,
};

/// This work-item's place in the order of scans: `x` runs fastest, then `y`, then `z`.
#[inline(always)]
pub fn linear_id() -> usize {
    machine::local_linear_id()
}

/// Waits for the whole group. What its work-items wrote before, to any memory, they can all read afterwards.
#[inline(always)]
pub fn barrier() {
    machine::barrier::<WORK_GROUP>();
}

/// As [`barrier`], and quicker, but only for what was written to local memory.
#[inline(always)]
pub fn local_barrier() {
    machine::local_barrier();
}

/// The value of the work-item with this [`linear_id`], which must be the same for all.
#[inline(always)]
pub fn broadcast<T: Number>(value: T, from: usize) -> T {
    #[cfg(xelower)]
    return {
        let (width, height) = (crate::local_size(0), crate::local_size(1));
        let (x, y, z) = (from % width, from / width % height, from / width / height);
        crate::builtins::overloaded!("_Z20work_group_broadcast", value, x: usize, "m", y: usize, "m", z: usize, "m")
    };
    #[cfg(not(xelower))]
    return machine::gather(WORK_GROUP, value)[from];
}

folds! {
    WORK_GROUP
    /// The sum of all the values.
    reduce_add: "_Z21work_group_reduce_add" All Add
    /// The least of all the values.
    reduce_min: "_Z21work_group_reduce_min" All Min
    /// The greatest of all the values.
    reduce_max: "_Z21work_group_reduce_max" All Max
    /// The sum of the values up to and including this work-item's.
    scan_inclusive_add: "_Z29work_group_scan_inclusive_add" Through Add
    /// The least of the values up to and including this work-item's.
    scan_inclusive_min: "_Z29work_group_scan_inclusive_min" Through Min
    /// The greatest of the values up to and including this work-item's.
    scan_inclusive_max: "_Z29work_group_scan_inclusive_max" Through Max
    /// The sum of the values before this work-item's. The first gets zero.
    scan_exclusive_add: "_Z29work_group_scan_exclusive_add" Before Add
    /// The least of the values before this work-item's. The first gets the type's greatest value.
    scan_exclusive_min: "_Z29work_group_scan_exclusive_min" Before Min
    /// The greatest of the values before this work-item's. The first gets the type's least value.
    scan_exclusive_max: "_Z29work_group_scan_exclusive_max" Before Max
}
