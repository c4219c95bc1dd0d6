//! What a host needs to launch each kernel of a lowered module.

pub(crate) mod build;
mod kernel;

use std::collections::BTreeSet;

pub(crate) use build::private_memory_warning;
pub use kernel::{Argument, ArgumentKind, Kernel};

pub use crate::analysis::host_layout::Field;
use serde::Serialize;

use crate::{
    analysis::roots::is_host_variable, diagnostic::Diagnostic, ir::Module, options::Options, target::builtins,
};

/// The result of lowering a module. It serialises as the JSON of `--report`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The kernels, in module order.
    pub kernels: Vec<Kernel>,
    /// The variables that the host may read and set by name, such as CUDA's `__device__` and `__constant__` ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<Variable>,
    /// The SPIR-V extensions that the module needs, sorted.
    pub extensions: Vec<String>,
    /// The options to build the SPIR-V with; empty if none are needed. A GPU binary has been built with them.
    pub build_options: String,
    /// The places where a kernel can panic, under [`Options::panic_status`](crate::Options::panic_status).
    pub panic_sites: Vec<PanicSite>,
    /// How each atomic was lowered, under [`Options::explain`](crate::Options::explain).
    pub atomics: Vec<AtomicExplanation>,
    /// For several devices, the report for each. The other fields are then those of the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub devices: Vec<DeviceReport>,
    #[serde(skip)]
    pub(crate) exports: build::Exports,
    /// The warnings. They are not in the JSON.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

/// A variable in the device's global memory, whose address the driver gives for its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Variable {
    /// Its symbol.
    pub name: String,
    /// In bytes.
    pub size: u64,
    /// In bytes.
    pub align: u64,
}

/// The report for one device of several.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DeviceReport {
    /// The device's name.
    pub device: String,
    /// What holds for it.
    #[serde(flatten)]
    pub report: Report,
}

/// A place where a work-item can stop. The status buffer holds its index in [`Report::panic_sites`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PanicSite {
    /// The demangled function that holds it.
    pub function: String,
    /// The source file, if it is known at compile time.
    pub file: Option<String>,
    /// The source line, if it is known at compile time.
    pub line: Option<u32>,
    /// The demangled function that the source called to stop, such as `core::panicking::panic_bounds_check`.
    pub cause: String,
    /// Its text, if that is a literal. What Rust would format into it is shown as `{}`.
    pub message: Option<String>,
}

/// How one atomic was lowered. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AtomicExplanation {
    /// The demangled function that holds it.
    pub function: String,
    /// `file:line:column`, where there is debug info.
    pub source: Option<String>,
    /// The operation, its type and its memory.
    pub operation: String,
    /// What it became.
    pub strategy: String,
    /// Why.
    pub reason: String,
}

impl std::fmt::Display for AtomicExplanation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let source = self.source.as_ref().map_or(String::new(), |source| format!("{source}, "));
        write!(out, "{source}in `{}`: {}: {} ({})", self.function, self.operation, self.strategy, self.reason)
    }
}

impl Report {
    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.name == name)
    }

    /// What a lowered module says of itself. The rest is what the passes found on the way.
    pub(crate) fn describing(module: Module<'_>, options: &Options, has_joined_loop: bool) -> Self {
        let exports = build::Exports::of(module, options);
        Self {
            kernels: kernel::describe_kernels(module),
            variables: host_variables(module),
            extensions: extensions(module),
            build_options: build::build_options(module, &exports, options, has_joined_loop),
            exports,
            ..Self::default()
        }
    }
}

fn host_variables(module: Module<'_>) -> Vec<Variable> {
    let variables = module.globals().into_iter().filter(|it| is_host_variable(**it) && it.value_type().is_sized());
    variables
        .map(|it| Variable { name: it.name(), size: module.size_of(it.value_type()), align: it.effective_alignment() })
        .collect()
}

/// The SPIR-V extensions that the builtins of a module need, sorted.
pub(crate) fn extensions(module: Module<'_>) -> Vec<String> {
    let called = module.declarations().into_iter().filter(|function| function.is_used());
    let extensions: BTreeSet<_> =
        called.filter_map(|function| builtins::resolve(function)?.ok()).flat_map(|it| it.extensions()).collect();
    extensions.into_iter().map(str::to_owned).collect()
}
