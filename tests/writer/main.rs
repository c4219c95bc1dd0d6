//! The SPIR-V writer: what its output computes, what it says, and what it refuses.

mod builtins;
mod faults;
mod refusals;
mod says;

use xelower_harness::{Launch, Result, Route, Xelower, spirv_dis};

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

/// A module with `rest`, and a kernel `k(ptr addrspace(1) %out)` with this body.
fn kernel(body: &str, rest: &str) -> String {
    format!(
        "target triple = \"spirv64\"\n{rest}\ndefine spir_kernel void @k(ptr addrspace(1) %out) {{\n{body}\nret void\n}}"
    )
}

/// The SPIR-V that `spirv-val` has accepted, as text.
fn assembly(module: impl AsRef<[u8]>, flags: &[&str]) -> Result<String> {
    spirv_dis(&xelower().spirv(module, flags)?)
}

/// What one work-item of `k` leaves of these words.
fn run(module: impl AsRef<[u8]>, route: Route, flags: &[&str], words: &[u32]) -> Result<Vec<u32>> {
    Ok(xelower().program(module, route, flags)?.run(&Launch::new("k").buffer(words))?.buffer(0))
}
