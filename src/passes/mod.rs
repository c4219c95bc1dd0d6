//! The passes. Each has a `run` function, and none calls another; `pipeline` gives their order.

pub mod check;
pub mod expand_builtins;
pub mod housekeeping;
pub mod infer_spaces;
pub mod kernel_abi;
pub mod legalize;
pub mod lower_atomics;
pub mod lower_byval;
pub mod resolve_atomics;
pub mod resolve_images;
pub mod retarget;
pub mod shield_loads;
