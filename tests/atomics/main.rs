//! Atomics: their values under contention on the CPU runtime and in the simulator, and their messages in IGC.

mod cases;
mod contention;
mod messages;
mod model;
mod sources;

use xelower_harness::Xelower;

const HEADER: &str = r#"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"
"#;

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

fn has_fp64(device: &str) -> bool {
    ["skl", "pvc", "bmg", "ptl"].contains(&device)
}
