//! The device cannot abort. These are the calls by which passes tell each other that a work-item is to stop.

/// `void (i32 site, i32 line)`, followed by `unreachable`. `xe-retarget-returns` replaces it.
pub const MARKER: &str = "xelower.stop";

/// What a pass calls to stop a work-item whose stack is full. The report gives the name as the cause.
pub const STACK_OVERFLOW: &str = "stack overflow";

/// The role of the copy of an exported function that can stop its caller.
pub const STOPPABLE: &str = "stoppable";

/// The attribute by which the optimiser tells how many calls of a recursive group can be nested at most.
pub const PROVED_DEPTH: &str = "xelower.proved_depth";
