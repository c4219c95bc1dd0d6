//! Errors and warnings, as values. Only the command line and the plugin print them.

use std::fmt;

/// Whether a [`Diagnostic`] stops the module from being lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The output is right, but probably not what was meant.
    Warning,
    /// There is no output.
    Error,
}

/// A place in the module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The demangled name of the function or variable.
    pub symbol: String,
    /// Whether that function is a kernel.
    pub is_kernel: bool,
    /// `file:line` or `file:line:column`, where there is debug info.
    pub source: Option<String>,
    /// The instruction, as text IR.
    pub instruction: Option<String>,
}

/// One thing that is wrong: where, why, and what to do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The cause.
    pub message: String,
    /// Where it is, unless it concerns the whole module.
    pub place: Option<Place>,
    /// The calls that lead there: the nearest first, a kernel or export last.
    pub call_chain: Vec<Place>,
    /// The remedy.
    pub help: Option<String>,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), place: None, call_chain: Vec::new(), help: None }
    }

    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Everything after "error: ", for printers that write that word themselves.
    pub(crate) fn body(&self) -> String {
        let mut text = self.message.clone();
        if let Some(place) = &self.place {
            let source = place.source.as_ref().map_or(String::new(), |source| format!("{source}, "));
            text += &format!("\n  --> {source}in {}", place.title());
            if let Some(instruction) = &place.instruction {
                text += &format!("\n   | {instruction}");
            }
        }
        for caller in &self.call_chain {
            let source = caller.source.as_ref().map_or(String::new(), |source| format!(" at {source}"));
            text += &format!("\n  note: called by {}{source}", caller.title());
        }
        if let Some(help) = &self.help {
            text += &format!("\n  help: {help}");
        }
        text
    }
}

impl Place {
    fn title(&self) -> String {
        format!("{}`{}`", if self.is_kernel { "kernel " } else { "" }, self.symbol)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.severity, self.body())
    }
}

/// Why a module was not lowered: all its errors, and the warnings found on the way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// In the order found. At least one is an error.
    pub diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The same error, behind what was found before it.
    pub(crate) fn after(self, earlier: Vec<Diagnostic>) -> Self {
        Self { diagnostics: [earlier, self.diagnostics].concat() }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}

/// The end of what a tool printed, as indented lines to follow a message.
pub(crate) fn last_words(printed: &str) -> String {
    const LINES: usize = 12;
    const LINE_LENGTH: usize = 400;
    let lines: Vec<_> = printed.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let shown = &lines[lines.len().saturating_sub(LINES)..];
    shown.iter().map(|line| format!("\n   | {:.LINE_LENGTH$}", line.replace(char::is_control, " "))).collect()
}
