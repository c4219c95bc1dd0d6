//! The sources of random programs for [`differential`](crate::differential) runs.

mod csmith;
mod rust;

pub use self::csmith::CSMITH;
pub use self::rust::RUST;
