//! Operations of a sub-group: the work-items, or lanes, of one hardware thread. All of them must reach the same call.

use crate::{
    Number,
    collective::{SUB_GROUP, folds},
    machine,
};

/// This work-item's index in its sub-group.
#[inline(always)]
pub fn lane() -> u32 {
    machine::lane()
}

/// The lanes of this sub-group. The last one of a work-group may have fewer than the others.
#[inline(always)]
pub fn size() -> u32 {
    machine::sub_group_size()
}

/// The index of this sub-group in its work-group.
#[inline(always)]
pub fn id() -> u32 {
    machine::sub_group_id()
}

/// The sub-groups of the work-group.
#[inline(always)]
pub fn count() -> u32 {
    machine::sub_group_count()
}

/// Waits for the whole sub-group. What its lanes wrote before, they can all read afterwards.
#[inline(always)]
pub fn barrier() {
    machine::barrier::<SUB_GROUP>();
}

/// A bit for each lane whose condition holds. No Intel GPU has more than 32 lanes.
#[inline(always)]
pub fn ballot(condition: bool) -> u32 {
    reduce_add((condition as u32) << lane())
}

/// The value of the lane `from`, which must be the same for all.
#[inline(always)]
pub fn broadcast<T: Number>(value: T, from: u32) -> T {
    #[cfg(xelower)]
    return crate::builtins::overloaded!("_Z19sub_group_broadcast", value, from: u32, "j");
    #[cfg(not(xelower))]
    return machine::gather(SUB_GROUP, value)[from as usize];
}

/// The value of the lane `from`, or this lane's own if there is no such lane.
#[inline(always)]
pub fn shuffle<T: Number>(value: T, from: u32) -> T {
    let from = if from < size() { from } else { lane() };
    #[cfg(xelower)]
    return crate::builtins::overloaded!("_Z17sub_group_shuffle", value, from: u32, "j");
    #[cfg(not(xelower))]
    return machine::gather(SUB_GROUP, value)[from as usize];
}

/// A [`shuffle`] from the lane whose index differs in the bits of `mask`.
#[inline(always)]
pub fn shuffle_xor<T: Number>(value: T, mask: u32) -> T {
    shuffle(value, lane() ^ mask)
}

/// A [`shuffle`] from the lane `distance` below.
#[inline(always)]
pub fn shuffle_up<T: Number>(value: T, distance: u32) -> T {
    shuffle(value, lane().checked_sub(distance).unwrap_or(u32::MAX))
}

/// A [`shuffle`] from the lane `distance` above.
#[inline(always)]
pub fn shuffle_down<T: Number>(value: T, distance: u32) -> T {
    shuffle(value, lane().saturating_add(distance))
}

folds! {
    SUB_GROUP
    /// The sum of all the values.
    reduce_add: "_Z20sub_group_reduce_add" All Add
    /// The least of all the values.
    reduce_min: "_Z20sub_group_reduce_min" All Min
    /// The greatest of all the values.
    reduce_max: "_Z20sub_group_reduce_max" All Max
    /// The sum of the values up to and including this work-item's.
    scan_inclusive_add: "_Z28sub_group_scan_inclusive_add" Through Add
    /// The least of the values up to and including this work-item's.
    scan_inclusive_min: "_Z28sub_group_scan_inclusive_min" Through Min
    /// The greatest of the values up to and including this work-item's.
    scan_inclusive_max: "_Z28sub_group_scan_inclusive_max" Through Max
    /// The sum of the values before this work-item's. The first gets zero.
    scan_exclusive_add: "_Z28sub_group_scan_exclusive_add" Before Add
    /// The least of the values before this work-item's. The first gets the type's greatest value.
    scan_exclusive_min: "_Z28sub_group_scan_exclusive_min" Before Min
    /// The greatest of the values before this work-item's. The first gets the type's least value.
    scan_exclusive_max: "_Z28sub_group_scan_exclusive_max" Before Max
}
