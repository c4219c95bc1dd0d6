//! The optimiser: what it gains, and what it must leave alone.

mod guards;
mod inlining;
mod memory;
mod values;

use xelower_harness::{Result, Xelower, rustc};

const KERNELS: &[&str] = &["--kernel", "k_*"];

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

/// Rust as the manual says to build it.
fn plain_rust(source: &str) -> Result<Vec<u8>> {
    rustc(format!("#![no_std]\n{source}"), &["-Copt-level=0", "-Cdebug-assertions=off"])
}
