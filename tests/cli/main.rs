//! The command line, as a user meets it: flags, inputs, output files, and `ocloc`.

mod build_options;
mod devices;
mod flags;
mod gpu_binary;
mod linking;
mod output_files;
mod reading;
mod spirv;

use xelower_harness::{Igc, Report, Result, Scratch, Tool, Xelower};

const BINARY: &str = env!("CARGO_BIN_EXE_xelower");

const KERNEL: &str = r#"
target triple = "spirv64"
define spir_kernel void @answer(ptr addrspace(1) %out) {
  store i32 42, ptr addrspace(1) %out
  ret void
}
"#;

fn xelower() -> Xelower {
    Xelower::new(BINARY)
}

/// The command, with `module` on standard input.
fn reading(module: impl AsRef<[u8]>) -> Tool {
    xelower().tool().arg("-").stdin(module)
}

/// The command, to write a GPU binary to standard output with the `ocloc` of this IGC.
fn building(module: impl AsRef<[u8]>, igc: Igc) -> Tool {
    reading(module).args(["--emit", "bin", "-o", "-", "--ocloc"]).arg(igc.ocloc().unwrap())
}

/// Runs a command, and gives its standard output, its report and its messages.
fn with_report(command: Tool) -> Result<(Vec<u8>, Report, String)> {
    let scratch = Scratch::new();
    let output = command.arg("--report").arg(scratch.path("report.json")).run()?;
    Ok((output.stdout, Report::parse(std::fs::read(scratch.path("report.json"))?)?, output.stderr))
}

/// Asserts exit status 1, and a message with all of `words`.
#[track_caller]
fn assert_refused(command: Tool, words: &[&str]) {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output}");
    assert!(output.stderr.contains("error: ") && !output.stderr.contains("panicked"), "{output}");
    for word in words {
        assert!(output.stderr.contains(word), "no `{word}` in {output}");
    }
}

/// The names in a directory, sorted.
fn entries(directory: &std::path::Path) -> Vec<std::ffi::OsString> {
    let mut names: Vec<_> = directory.read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    names
}
