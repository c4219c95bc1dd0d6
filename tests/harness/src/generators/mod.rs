//! The sources of random programs for [`differential`](crate::differential) runs.

mod csmith;
mod floats;
mod rust;

pub use self::csmith::CSMITH;
pub use self::floats::{DOUBLES, FLOATS};
pub use self::rust::RUST;
