//! `xe-legalize`: rewrites what SPIR-V lacks into what [`crate::target::legal`] lists.
//!
//! Each pass may write code that a later one takes apart, so it works in whatever types are natural:
//! `umul.with.overflow.i64` becomes an `i128` product, and that becomes `mul` and `mul_hi`. Code that is legal
//! stays as it is, and so does code that cannot be rewritten, for `xe-check` to report.

pub mod bfloat;
pub mod block_order;
pub mod booleans;
pub mod constants;
pub mod decorations;
pub mod division;
pub mod freeze;
pub mod intrinsics;
pub mod lanes;
pub mod library;
pub mod pointers;
pub mod printf;
pub mod remainder;
pub mod spec_constants;
pub mod split;
pub mod storage;
pub mod version;
pub mod wide;
