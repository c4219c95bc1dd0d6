//! Barriers and other collective operations in host code, and the traps that come with lockstep.

mod fences;
mod joining;
mod sub_groups;
mod warnings;

use xelower_harness::{Result, Tool, Xelower, barriers, differential::Language};

const KERNELS: &[&str] = &["--kernel", "k_*"];

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

/// C for the host.
fn host_c(source: &str, flags: &[&str]) -> Result<Vec<u8>> {
    let clang = Tool::new("clang-22").args(["-x", "c", "-emit-llvm", "-c", "-", "-o", "-"]).args(flags);
    Ok(clang.stdin(source).run()?.stdout)
}

/// What xelower says of a module that it accepts.
fn warnings_of(module: &[u8]) -> Result<String> {
    let output = xelower().check(module, KERNELS)?;
    assert!(output.status.success(), "{output}");
    Ok(output.stderr)
}

/// The first modules of `scripts/fuzz`.
#[test]
fn random_kernels_are_right_on_both_routes() -> Result<()> {
    for language in [Language::C, Language::Rust] {
        let tally = barriers::run(&xelower(), language, 0..1, &[])?;
        assert!(tally.passes() && tally.joined > 0, "{language:?}: {tally}");
    }
    Ok(())
}
