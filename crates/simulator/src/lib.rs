//! Executes the code that Intel's GPU compiler, IGC 2.x, generates for dg2, pvc, bmg and ptl. The interface is
//! unstable.
//!
//! IGC compiles to a virtual ISA, vISA, and only then allocates registers and encodes. With [`DUMP_SWITCH`] and
//! [`DUMP_FOLDER`] set it writes that code as text. This crate interprets the text in SIMD lockstep, and takes all
//! else that a driver needs from the binary. So it shows every decision of IGC's optimiser, and nothing of register
//! allocation, scheduling, caches, time, or the last bits of approximate maths.
//!
//! ```no_run
//! use xelower_simulator::{Arg, Launch, Program, Settings};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let program = Program::load(&std::fs::read("k.bin")?, "dumps".as_ref())?;
//! let launch = Launch {
//!     buffers: vec![vec![0; 1024]],
//!     args: vec![Arg::Buffer(0)],
//!     global_size: vec![256],
//!     ..Launch::new("k")
//! };
//! let outcome = program.run(launch, &Settings::default())?;
//! println!("{:?} after {} instructions", outcome.buffers[0], outcome.work.instructions);
//! # Ok(())
//! # }
//! ```

mod build;
mod failure;
mod launch;
mod machine;
mod visa;

pub use build::{DUMP_FILTER, DUMP_FOLDER, DUMP_SWITCH, KernelInfo, Program, dumps_in_binary};
pub use failure::{Failure, FailureKind, Place};
pub use launch::{Arg, Launch, Outcome, Settings, Work};
