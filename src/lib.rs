//! Lowers LLVM IR for Intel GPUs: the kernel runs correctly, or a message says what to change.
//!
//! [`compile`] takes the bytes of one or more modules, and gives SPIR-V, a GPU binary or IR, with a [`Report`] of how
//! to launch each kernel.
//!
//! ```
//! use xelower::{Device, Format, Input, Options};
//!
//! let text = "
//!     target triple = \"spirv64\"
//!     define spir_kernel void @count(ptr addrspace(1) %total) {
//!       %old = atomicrmw fadd ptr addrspace(1) %total, float 1.0 monotonic
//!       ret void
//!     }";
//! let compiled = xelower::compile(&[Input::new("count.ll", text)], &Options::new(Device::Dg2), Format::Spirv)?;
//! assert!(compiled.bytes.starts_with(&0x0723_0203u32.to_le_bytes()));
//! assert_eq!(compiled.report.kernels[0].name, "count");
//! # Ok::<(), xelower::Error>(())
//! ```
//!
//! A front end that holds an [`inkwell`] module can instead have [`lower`] change it in place, and write it with
//! [`emit`].

pub mod abi;
mod analysis;
#[cfg(feature = "plugin")]
mod capi;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod diagnostic;
mod dialect;
mod driver;
pub mod emit;
#[cfg(test)]
mod fuzz;
mod ir;
#[cfg(test)]
mod manual;
mod options;
mod passes;
#[cfg(feature = "plugin")]
mod plugin;
pub mod rebuild;
mod report;
mod session;
mod target;

/// The inkwell that this crate's interface uses.
pub use inkwell;
use inkwell::module::Module;

use crate::driver::{Job, plan::Plan, watcher::Unwatched};
pub use crate::{
    diagnostic::{Diagnostic, Error, Place, Severity},
    driver::{Compiled, Format, Input},
    ir::with_raw_module,
    options::{OptLevel, Options},
    report::{Argument, ArgumentKind, AtomicExplanation, DeviceReport, Field, Kernel, PanicSite, Report, Variable},
    target::{device::Device, features::SpirvVersion, genisa, igc::IgcVersion},
};

/// Reads and links `inputs`, runs the whole pipeline, and writes the result, as the command does.
///
/// Calls from several threads run in parallel. Each works on a thread of its own, with a stack large enough for LLVM.
///
/// # Errors
/// An input is too large or is not valid IR, the inputs do not link, something in them cannot run on the device, or
/// `ocloc` fails. LLVM's reader can crash on damaged bitcode, which only the command contains.
pub fn compile(inputs: &[Input<'_>], options: &Options, format: Format) -> Result<Compiled, Error> {
    Job::unwatched(inputs, &Plan::whole_pipeline(), options, format).run()
}

/// Runs the whole pipeline on `module`, in place.
///
/// **This invalidates every handle into the module.** Functions, variables, blocks and instructions are freed and
/// replaced, so using a `FunctionValue` or any other value from before the call is a use after free, which inkwell's
/// lifetimes do not prevent. Look symbols up again by name, or use [`compile`].
///
/// # Errors
/// All that is wrong with the module. It is then partly lowered, and of no further use.
pub fn lower(module: &Module<'_>, options: &Options) -> Result<Report, Error> {
    Plan::whole_pipeline().lower(ir::Module::from_inkwell(module), options, &Unwatched)
}

/// Runs only the named passes, in the order given. Like [`lower`], it invalidates every handle into the module.
///
/// # Errors
/// As for [`lower`]; or an unknown name, which leaves the module as it was.
pub fn run_passes(module: &Module<'_>, passes: &[&str], options: &Options) -> Result<Report, Error> {
    Plan::named(passes, options)?.lower(ir::Module::from_inkwell(module), options, &Unwatched)
}
