//! The device's side of everything: OpenCL C's builtins by their mangled names, and xelower's own symbols.

use crate::{Number, Sharable, collective::Scope};

unsafe extern "C" {
    #[link_name = "_Z13get_global_idj"]
    pub safe fn global_id(dimension: u32) -> usize;
    #[link_name = "_Z15get_global_sizej"]
    pub safe fn global_size(dimension: u32) -> usize;
    #[link_name = "_Z12get_local_idj"]
    pub safe fn local_id(dimension: u32) -> usize;
    #[link_name = "_Z14get_local_sizej"]
    pub safe fn local_size(dimension: u32) -> usize;
    #[link_name = "_Z12get_group_idj"]
    pub safe fn group_id(dimension: u32) -> usize;
    #[link_name = "_Z14get_num_groupsj"]
    pub safe fn group_count(dimension: u32) -> usize;
    #[link_name = "_Z19get_local_linear_idv"]
    pub safe fn local_linear_id() -> usize;
    #[link_name = "_Z22get_sub_group_local_idv"]
    pub safe fn lane() -> u32;
    #[link_name = "_Z18get_sub_group_sizev"]
    pub safe fn sub_group_size() -> u32;
    #[link_name = "_Z16get_sub_group_idv"]
    pub safe fn sub_group_id() -> u32;
    #[link_name = "_Z18get_num_sub_groupsv"]
    pub safe fn sub_group_count() -> u32;

    #[link_name = "_Z7barrierj"]
    safe fn work_group_barrier(fences: u32);
    #[link_name = "_Z17sub_group_barrierj"]
    safe fn sub_group_barrier(fences: u32);

    /// The format must be a constant.
    pub fn printf(format: *const u8, ...) -> i32;

    /// Only for a kernel's entry, with constants.
    #[link_name = "xelower_require_work_group_size"]
    pub safe fn require_work_group_size(x: u32, y: u32, z: u32);
    /// Only for a kernel's entry, with a constant.
    #[link_name = "xelower_require_sub_group_size"]
    pub safe fn require_sub_group_size(size: u32);
    static mut xelower_dynamic_local: [u8; 0];
}

const LOCAL_FENCE: u32 = 1;
const BOTH_FENCES: u32 = 3;

#[inline(always)]
pub fn barrier<const SCOPE: Scope>() {
    if const { SCOPE == crate::collective::SUB_GROUP } {
        sub_group_barrier(BOTH_FENCES)
    } else {
        work_group_barrier(BOTH_FENCES)
    }
}

#[inline(always)]
pub fn local_barrier() {
    work_group_barrier(LOCAL_FENCE)
}

/// The local memory whose size the launch chooses.
///
/// # Safety
/// The launch gives the kernel room for `count` elements.
#[inline(always)]
pub unsafe fn dynamic_local<'a, T: Sharable>(count: usize) -> &'a [T] {
    const { assert!(align_of::<T>() <= 16, "local memory that is sized at launch is aligned to 16 bytes") };
    unsafe { core::slice::from_raw_parts((&raw const xelower_dynamic_local).cast(), count) }
}

/// A builtin that is overloaded for each [`Number`], called on one, and perhaps on indices, each with its mangled type.
macro_rules! overloaded {
    ($symbol:literal, $value:expr $(, $index:ident: $index_type:ty, $index_code:literal)*) => {{
        $crate::builtins::overloaded!(@each $symbol, $value, ($(, $index: $index_type, $index_code)*),
            "i" i32, "j" u32, "l" i64, "m" u64, "f" f32, "d" f64)
    }};
    (@each $symbol:literal, $value:expr, $index:tt, $($code:literal $type:ty),*) => {
        $(if const { T::CODE == $code.as_bytes()[0] } {
            $crate::builtins::overloaded!(@one $symbol, $code, $type, $value, $index)
        } else)* {
            unreachable!()
        }
    };
    (@one $symbol:literal, $code:literal, $type:ty, $value:expr, ($(, $index:ident: $index_type:ty, $index_code:literal)*)) => {{
        unsafe extern "C" {
            #[link_name = concat!($symbol, $code $(, $index_code)*)]
            safe fn builtin(value: $type $(, $index: $index_type)*) -> $type;
        }
        $crate::builtins::same(builtin($crate::builtins::same($value) $(, $index)*))
    }};
}
pub(crate) use overloaded;

/// Only for where `From` is `To`, though the compiler cannot know it.
#[inline(always)]
pub(crate) fn same<From: Number, To: Number>(value: From) -> To {
    union Either<From: Copy, To: Copy> {
        from: From,
        to: To,
    }
    // SAFETY: the two are one type.
    unsafe { Either { from: value }.to }
}
