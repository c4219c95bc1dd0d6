//! Lowers LLVM IR for Intel GPUs: the kernel runs correctly, or a message says what to change.
//!
//! ```
//! use inkwell::{context::Context, memory_buffer::MemoryBuffer};
//! use xelower::{Device, Options};
//!
//! let text = "
//!     target triple = \"spirv64\"
//!     define spir_kernel void @count(ptr addrspace(1) %total) {
//!       %old = atomicrmw fadd ptr addrspace(1) %total, float 1.0 monotonic
//!       ret void
//!     }\0";
//! let context = Context::create();
//! let module = context.create_module_from_ir(MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "count"))?;
//!
//! let report = xelower::lower(&module, &Options::new(Device::Dg2))?;
//! assert!(report.warnings.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod abi;
mod abi_builder;
mod analysis;
mod atomic;
mod builtins;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod device;
mod diagnostic;
pub mod emit;
#[cfg(test)]
mod fuzz;
pub mod genisa;
mod ir;
mod legal;
mod limits;
mod mangling;
mod options;
mod passes;
mod pipeline;
#[cfg(feature = "plugin")]
mod plugin;
pub mod rebuild;
mod report;
mod session;
mod space;
mod spirv;

/// The inkwell that this crate's interface uses.
pub use inkwell;
use inkwell::module::Module;

pub use crate::{
    device::Device,
    diagnostic::{Diagnostic, Error, Place, Severity},
    ir::with_raw_module,
    options::{IgcVersion, Options},
    report::*,
};

/// Runs the whole pipeline on `module`, in place.
///
/// # Errors
/// All that is wrong with the module. It is then partly lowered, and of no further use.
pub fn lower(module: &Module<'_>, options: &Options) -> Result<Report, Error> {
    pipeline::lower(ir::Module::from_inkwell(module), options, None, |_, _| {})
}

/// Runs only the named passes, in the order given.
///
/// # Errors
/// As for [`lower`]; or an unknown name, which leaves the module as it was.
pub fn run_passes(module: &Module<'_>, passes: &[&str], options: &Options) -> Result<Report, Error> {
    let passes: Vec<_> = passes.iter().map(|name| pipeline::find(name)).collect::<Result<_, _>>()?;
    pipeline::lower(ir::Module::from_inkwell(module), options, Some(&passes), |_, _| {})
}
