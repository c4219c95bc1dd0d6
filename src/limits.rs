//! How large, how deep and how slow an input may be. `docs/command-line.md` states the same figures.

use std::time::Duration;

/// The most bytes of all inputs together.
#[cfg(feature = "cli")]
pub const INPUT_BYTES: u64 = 512 << 20;

/// How deep types, constants and the brackets of text IR may nest. LLVM walks all three by recursion.
#[cfg(feature = "cli")]
pub const NESTING: u32 = 1000;

/// What any stage may take, however small its input. Stages need a thousandth of this when all is well.
const LEAST_TIME: Duration = Duration::from_secs(20);

/// The time for reading and linking this many bytes of IR.
#[cfg(feature = "cli")]
pub fn reading_time(bytes: usize) -> Duration {
    LEAST_TIME + Duration::from_micros(bytes as u64)
}

/// The time for one pass, or for the back end, on a module with this many instructions.
#[cfg(feature = "cli")]
pub fn compiling_time(instructions: usize) -> Duration {
    LEAST_TIME.max(Duration::from_millis(5 * instructions as u64))
}

/// The time for `ocloc` on this many bytes of SPIR-V. It inlines and unrolls, so real modules take it minutes.
pub fn ocloc_time(bytes: usize) -> Duration {
    LEAST_TIME.max(Duration::from_millis(3 * bytes as u64))
}
