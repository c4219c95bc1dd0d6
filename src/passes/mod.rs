//! The passes, each a file or a folder. None uses another; `driver::pipeline` gives their names and their order.

pub mod check;
pub mod check_launchable;
pub mod check_spin_locks;
pub mod conventions;
pub mod drop_byval;
pub mod expand_builtins;
pub mod indirect_calls;
pub mod infer_spaces;
pub mod inline_sampled_images;
pub mod kernel_abi;
pub mod legalize;
pub mod locks;
pub mod lower_atomics;
pub mod lower_byval;
pub mod mark_kernels;
pub mod optimise;
pub mod prune;
pub mod resolve_atomics;
pub mod resolve_images;
pub mod retarget;
pub mod share_volatiles;
pub mod translate;
pub mod workarounds;
