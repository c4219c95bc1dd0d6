//! Compiles the C++ shim against the LLVM that `llvm-sys` found, and lists the crates that `cargo xelower` carries.

use std::{env, fs, path::Path, process::Command};

const SHIM_DIRECTORY: &str = "src/ir/shim";

const MAJORS: [u32; 4] = [23, 22, 19, 16];

/// Under `crates/`.
const CARRIED_CRATES: [&str; 3] = ["device", "device-macros", "build"];

fn main() {
    list_carried_crates();
    compile_shim();
}

fn list_carried_crates() {
    let (mut pending, mut rows) = (Vec::new(), Vec::new());
    for name in CARRIED_CRATES.into_iter().filter(|name| Path::new("crates").join(name).exists()) {
        println!("cargo::rerun-if-changed=crates/{name}/src");
        pending.extend([format!("{name}/Cargo.toml"), format!("{name}/src")]);
    }
    while let Some(path) = pending.pop() {
        match fs::read_dir(Path::new("crates").join(&path)) {
            Ok(entries) => pending.extend(entries.flatten().map(|it| format!("{path}/{}", it.file_name().display()))),
            Err(_) => {
                let in_checkout = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/crates/\", {path:?})");
                rows.push(format!("({path:?}, include_str!({in_checkout}))"));
            }
        }
    }
    rows.sort();
    let list = Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("own_crates.rs");
    fs::write(list, format!("&[{}]", rows.join(",\n"))).expect("OUT_DIR is writable");
}

fn compile_shim() {
    println!("cargo::rustc-check-cfg=cfg(since_llvm22, since_llvm23)");
    let chosen: Vec<_> =
        MAJORS.iter().filter(|major| env::var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some()).collect();
    let [major] = chosen[..] else {
        return println!(
            "cargo::error=enable exactly one of the features llvm23, llvm22, llvm19 and llvm16; \
             llvm22 is a default, so the others need --no-default-features"
        );
    };
    let Some(llvm_config) = env::var_os(format!("DEP_LLVM_{major}_CONFIG_PATH")) else {
        return println!("cargo::error=LLVM {major} was not found; on Debian, install llvm-{major}-dev");
    };
    println!("cargo::rustc-env=XELOWER_LLVM_MAJOR={major}");
    println!("cargo::rustc-env=XELOWER_LLVM_MAJORS={}", MAJORS.map(|major| major.to_string()).join(" "));
    [22, 23].iter().filter(|&since| major >= since).for_each(|since| println!("cargo::rustc-cfg=since_llvm{since}"));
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
