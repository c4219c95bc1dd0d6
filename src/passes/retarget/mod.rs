//! `xe-retarget`: host IR becomes device IR.
//!
//! A front end such as rustc writes for a machine with one address space, function pointers, a loader, and a way to
//! abort. The device has none of these. An OpenCL module has little for these passes to do, and usually comes out as
//! it went in.

pub mod address_patches;
pub mod constructors;
pub mod convergence;
pub mod cut_stops;
pub mod detect;
pub mod dynamic_shared;
pub mod exported_stops;
pub mod flat_pointers;
pub mod guards;
pub mod library;
pub mod local_initializers;
pub mod messages;
pub mod propagate_stops;
pub mod recursion;
pub mod rejoin;
pub mod relative_tables;
pub mod required_sizes;
pub mod rtti;
pub mod shared_noalias;
pub mod tasks;
pub mod unwinding;
pub mod warps;
pub mod x86_code;
pub mod x86_extensions;
