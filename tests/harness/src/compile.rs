//! The front ends that make xelower's input, and the stock tools that it is compared with.

use anyhow::Result;

use crate::Tool;

/// OpenCL C to bitcode, as OpenCL 1.2 at `-O2` for `spirv64` unless `flags` say otherwise.
pub fn clang(source: impl AsRef<[u8]>, flags: &[&str]) -> Result<Vec<u8>> {
    let clang = Tool::new("clang-22")
        .args(["-x", "cl", "-cl-std=CL1.2", "-target", "spirv64", "-O2", "-emit-llvm", "-c"])
        .args(flags)
        .args(["-", "-o", "-"]);
    Ok(clang.stdin(source).run()?.stdout)
}

/// A Rust library to host bitcode, at opt-level 3 unless `flags` say otherwise.
pub fn rustc(source: impl AsRef<[u8]>, flags: &[&str]) -> Result<Vec<u8>> {
    let scratch = crate::Scratch::new();
    let bitcode = scratch.path("kernel.bc");
    Tool::new("rustc")
        .args(["--edition=2021", "--crate-type=lib", "--emit=llvm-bc"])
        .args(["-Cpanic=abort", "-Copt-level=3"])
        .args(flags)
        .arg(scratch.write("kernel.rs", source))
        .arg("-o")
        .arg(&bitcode)
        .run()?;
    Ok(std::fs::read(bitcode)?)
}

/// IR text after `opt-22` with `flags`. With none, it verifies and disassembles.
pub fn opt(module: impl AsRef<[u8]>, flags: &[&str]) -> Result<String> {
    Ok(Tool::new("opt-22").arg("-S").args(flags).stdin(module).run()?.text())
}

/// SPIR-V from `llc-22 -O0`, not validated.
pub fn llc(module: impl AsRef<[u8]>, flags: &[&str]) -> Result<Vec<u8>> {
    let llc = Tool::new("llc-22").args(["-O0", "-mtriple=spirv64", "-filetype=obj"]).args(flags);
    Ok(llc.stdin(module).run()?.stdout)
}

/// The stock route: [`llc`], then [`spirv_val`].
pub fn stock_spirv(module: impl AsRef<[u8]>) -> Result<Vec<u8>> {
    let spirv = llc(module, &[])?;
    spirv_val(&spirv)?;
    Ok(spirv)
}

/// What Debian 12's `spirv-val` says of a later extension, and of the clock of a work-group.
const NEWER_THAN_DEBIAN_12: [&str; 2] = ["Invalid capability operand", "Scope must be Subgroup or Device"];

/// `Err` unless `spirv-val` accepts the module: Debian 12's, or today's if the module is too new for that.
pub fn spirv_val(spirv: &[u8]) -> Result<()> {
    match Tool::new("spirv-val").arg("-").stdin(spirv).run() {
        Err(error) if NEWER_THAN_DEBIAN_12.iter().any(|it| format!("{error:#}").contains(it)) => {
            todays_spirv_val(spirv)
        }
        outcome => outcome.map(drop),
    }
}

/// `Err` unless the `spirv-val` of Debian's unstable suite accepts the module.
pub fn todays_spirv_val(spirv: &[u8]) -> Result<()> {
    Tool::new(crate::cache::installed("spirv-tools/bin/spirv-val")?).arg("-").stdin(spirv).run().map(drop)
}

/// SPIR-V as assembly text.
pub fn spirv_dis(spirv: &[u8]) -> Result<String> {
    Ok(Tool::new("spirv-dis").arg("-").stdin(spirv).run()?.text())
}
