//! What the vendors' rows build, in plain IR and OpenCL's builtins.

pub mod bits;
pub mod conversions;
pub mod floats;
pub mod functions;
pub mod group;
pub mod integers;
pub mod memory;
pub mod rounding;
pub mod warp;
pub mod wave;
