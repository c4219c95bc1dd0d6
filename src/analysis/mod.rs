//! Questions about a module. Nothing here changes one.

pub mod accesses;
pub mod call_graph;
pub mod kernel_signature;
pub mod local_memory;
pub mod pointers;
pub mod roots;
