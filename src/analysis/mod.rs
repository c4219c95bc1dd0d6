//! Questions about a module. Nothing here changes what one computes.

pub mod accesses;
pub mod builtin_reads;
pub mod call_graph;
pub mod collectives;
pub mod control_flow;
pub mod graph;
pub mod host_layout;
pub mod kernel_arguments;
pub mod launch;
pub mod layouts;
pub mod lifetimes;
pub mod literals;
pub mod local_memory;
pub mod notes;
pub mod places;
pub mod pointers;
pub mod private_arrays;
pub mod roots;
pub mod slot_places;
pub mod uniformity;
