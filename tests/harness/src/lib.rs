//! Drives the real tools that xelower is tested against, each as a process with a time limit.
//!
//! Modules travel as bytes (IR text, bitcode or SPIR-V), so a test seldom touches a file. A tool
//! that is missing or fails gives an `Err` that holds its command line and what it printed.
//!
//! ```no_run
//! use xelower_harness::{Launch, Result, Route, Xelower, clang, ocloc};
//!
//! # fn main() -> Result<()> {
//! let xelower = Xelower::new("target/debug/xelower"); // env!("CARGO_BIN_EXE_xelower")
//! let module = clang("kernel void k(global int *n, int step) { atomic_add(n, step); }", &[])?;
//!
//! // What does Intel's GPU compiler make of it?
//! let gpu = ocloc(&xelower.spirv(&module, &["--device", "pvc"])?, "pvc")?;
//! gpu.expect_kernels(&["k"])?;
//! assert_eq!(gpu.atomics().len(), 1);
//!
//! // What does it compute, on Intel's CPU runtime and as GPU code in the simulator?
//! for route in [Route::Cpu, Route::Gpu("bmg")] {
//!     let mut program = xelower.program(&module, route, &[])?;
//!     let after = program.run(&Launch::new("k").buffer(&[0i32]).value(2i32).global_size([64]))?;
//!     assert_eq!(after.buffer::<i32>(0), [128]);
//! }
//! # Ok(())
//! # }
//! ```

pub mod barriers;
pub mod checks;
pub mod corpus;
pub mod cuda;
pub mod differential;
pub mod front_ends;
pub mod generators;
pub mod oracle;
pub mod overloads;
pub mod piglit;
pub mod script;
pub mod twins;

mod agreement;
mod cache;
mod compile;
mod igc;
mod launch;
mod listing;
mod ocloc;
mod opencl;
mod product;
mod program;
mod project;
mod report;
mod scratch;
mod simulation;
mod tool;

pub use agreement::Programs;
pub use anyhow::{Context, Result};
pub use cache::{cache_dir, installed};
pub use compile::{clang, llc, opt, rustc, spirv_dis, spirv_val, stock_spirv, todays_spirv_val};
pub use fastrand::Rng;
pub use igc::{GpuBuild, GpuKernel};
pub use launch::{Image, Launch, Memory, Results, Sampler};
pub use listing::Listing;
pub use ocloc::{Igc, Ocloc, builds_with_each_igc, ocloc};
pub use product::Xelower;
pub use program::{Program, Route, SIMULATED_DEVICES};
pub use project::Project;
pub use report::{ArgReport, KernelReport, Report};
pub use scratch::Scratch;
pub use simulation::{Simulation, failure_kind, simulator_command};
pub use tool::{Output, Tool};
pub use xelower_simulator::{FailureKind, Settings, Work};
