//! Questions about a module. Nothing here changes one.

pub mod call_graph;
pub mod roots;
