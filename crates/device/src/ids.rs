//! Where a work-item is in its launch. A dimension is 0, 1 or 2.

use crate::machine;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(dimension: u32) -> usize {
            machine::$name(dimension)
        }
    )*};
}

ids! {
    /// This work-item's index in the whole launch.
    global_id
    /// The work-items of the whole launch.
    global_size
    /// This work-item's index in its work-group.
    local_id
    /// The work-items of a work-group.
    local_size
    /// The index of this work-item's work-group.
    group_id
    /// The work-groups of the launch.
    group_count
}
