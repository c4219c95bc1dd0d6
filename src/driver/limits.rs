//! How large, how deep and how slow an input may be. `docs/command-line.md` states the same figures.

#[cfg(feature = "cli")]
use std::time::Duration;

use crate::diagnostic::Diagnostic;

/// The most bytes of all inputs together.
pub const INPUT_BYTES: u64 = 512 << 20;

/// The error for the input that takes the sum past [`INPUT_BYTES`].
pub fn too_large(name: &str) -> Diagnostic {
    let limit = INPUT_BYTES >> 20;
    Diagnostic::error(format!("`{name}` is too large: the limit for all inputs together is {limit} MiB"))
        .help("split the module, or give it as bitcode")
}

/// How deep types, constants and the brackets of text IR may nest. LLVM walks all three by recursion.
pub const NESTING: u32 = 1000;

/// What any stage may take, however small its input. Stages need a thousandth of this when all is well.
#[cfg(feature = "cli")]
const LEAST_TIME: Duration = Duration::from_secs(20);

/// The time for reading and linking this many bytes of IR.
#[cfg(feature = "cli")]
pub fn reading_time(bytes: usize) -> Duration {
    LEAST_TIME + Duration::from_micros(bytes as u64)
}

/// The time for one pass, or for writing, on a module with this many instructions.
#[cfg(feature = "cli")]
pub fn compiling_time(instructions: usize) -> Duration {
    LEAST_TIME.max(Duration::from_millis(5 * instructions as u64))
}
