//! C and C++ as clang compiles them for the host. `scripts/corpus` has the front ends that are large to install.

mod complex;
mod cpp;
mod printing;
mod stops;

use xelower_harness::{Result, Tool, Xelower};

const KERNELS: &[&str] = &["--kernel", "k_*"];

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

fn clang(flags: &[&str]) -> Tool {
    Tool::new("clang++-22").args(["-x", "c++", "-std=c++20", "-ffp-contract=off", "-c"]).args(flags)
}

/// The source can call `global_id(0)`, and marks its kernels with `KERNEL`.
fn bitcode(source: &str, flags: &[&str]) -> Result<Vec<u8>> {
    let prelude = "extern \"C\" unsigned long global_id(unsigned) asm(\"_Z13get_global_idj\");\n\
        #define KERNEL extern \"C\" void\n#line 1\n";
    Ok(clang(flags).args(["-emit-llvm", "-", "-o", "-"]).stdin([prelude, source].concat()).run()?.stdout)
}
