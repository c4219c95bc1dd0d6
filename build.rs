//! Compiles the C++ shim against the LLVM that `llvm-sys` found.

use std::{env, fs, process::Command};

const SHIM_DIRECTORY: &str = "src/ir/shim";

const MAJORS: [&str; 3] = ["22", "19", "16"];

fn main() {
    let chosen: Vec<_> =
        MAJORS.iter().filter(|major| env::var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some()).collect();
    let [major] = chosen[..] else {
        return println!(
            "cargo::error=enable exactly one of the features llvm22, llvm19 and llvm16; \
             llvm22 is a default, so the others need --no-default-features"
        );
    };
    let Some(llvm_config) = env::var_os(format!("DEP_LLVM_{major}_CONFIG_PATH")) else {
        return println!("cargo::error=LLVM {major} was not found; on Debian, install llvm-{major}-dev");
    };
    println!("cargo::rustc-env=XELOWER_LLVM_MAJOR={major}");
    let flags = Command::new(llvm_config).arg("--cxxflags").output().expect("llvm-config does not run").stdout;

    let mut build = cc::Build::new();
    build.cpp(true).opt_level(2).debug(false).warnings(false).flag("-fno-rtti");
    for flag in String::from_utf8_lossy(&flags).split_whitespace() {
        build.flag(flag);
    }

    let with_plugin = env::var_os("CARGO_FEATURE_PLUGIN").is_some();
    let mut sources: Vec<_> = fs::read_dir(SHIM_DIRECTORY)
        .expect("the shim's sources are missing")
        .map(|entry| entry.expect("the shim's sources are unreadable").path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "cpp"))
        .filter(|path| with_plugin || !path.ends_with("plugin.cpp"))
        .collect();
    sources.sort();
    build.files(sources).compile("xelower_shim");
    println!("cargo::rerun-if-changed={SHIM_DIRECTORY}");
}
