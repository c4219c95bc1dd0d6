//! What a host needs to launch each kernel of a lowered module.

use serde::Serialize;

use crate::{diagnostic::Diagnostic, ir::Module, session::Session};

/// The result of lowering a module. It serialises as the JSON of `--report`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The places where a kernel can panic, under [`Options::panic_status`](crate::Options::panic_status).
    pub panic_sites: Vec<PanicSite>,
    /// How each atomic was lowered, under [`Options::explain`](crate::Options::explain).
    pub atomics: Vec<AtomicExplanation>,
    /// The warnings. They are not in the JSON.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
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
    /// Describes a lowered module.
    pub(crate) fn new(_module: Module<'_>, session: Session<'_>) -> Self {
        Self { panic_sites: session.panic_sites, atomics: session.atomics, warnings: session.diagnostics }
    }
}
