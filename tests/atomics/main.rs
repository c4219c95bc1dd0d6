//! Atomics: their values under contention on Intel's CPU runtime, and their messages in Intel's GPU compiler.

mod cases;
mod contention;
mod messages;
mod model;
mod sources;

use xelower_harness::{Program, Result, Xelower, genisa::modelled_spirv};

const HEADER: &str = r#"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"
"#;

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

/// The module on the CPU runtime: as portable SPIR-V, or else with GenISA modelled.
fn program(module: impl AsRef<[u8]>, flags: &[&str]) -> Result<Program> {
    match flags.contains(&"--portable") {
        true => Program::build(&xelower().spirv(module, flags)?),
        false => Program::build(&modelled_spirv(&xelower().text(module, flags)?)?),
    }
}

fn has_fp64(device: &str) -> bool {
    ["skl", "pvc"].contains(&device)
}
