//! Runs the commands in the README and the manual, and follows their links.
//!
//! Commands that start with `scripts/` or `cargo` build or test the project itself. `tests/install.rs` and
//! `scripts/test` run those, and here they only have to name a script that exists.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use xelower_harness::{Result, Scratch, Tool, cache_dir, clang, simulator_command};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const KERNEL: &str = "kernel void k_count(global int *n) { atomic_inc(n); }";

fn pages() -> Result<Vec<(PathBuf, String)>> {
    let mut paths = vec![Path::new(ROOT).join("README.md")];
    for entry in fs::read_dir(Path::new(ROOT).join("docs"))? {
        paths.push(entry?.path());
    }
    paths.into_iter().map(|path| Ok((path.clone(), fs::read_to_string(path)?))).collect()
}

/// The fenced blocks of one language.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// A directory with the files that the pages speak of. `kernel.rs` is the Rust page's own example.
fn workshop() -> Result<Scratch> {
    let scratch = Scratch::new();
    scratch.write("kernel.cl", KERNEL);
    scratch.write("kernel.bc", clang(KERNEL, &[])?);
    scratch.write("a.bc", clang("void helper(global int *n); kernel void k_a(global int *n) { helper(n); }", &[])?);
    scratch.write("b.bc", clang("void helper(global int *n) { *n = 1; }", &[])?);
    let rust_page = fs::read_to_string(Path::new(ROOT).join("docs/rust-kernels.md"))?;
    scratch.write("kernel.rs", blocks(&rust_page, "rust")[0]);
    for folder in ["examples", "include", "src", "tests"] {
        symlink(Path::new(ROOT).join(folder), scratch.path(folder))?;
    }
    symlink(env!("CARGO_BIN_EXE_xelower"), scratch.path("xelower"))?;
    symlink(cache_dir().canonicalize()?, scratch.path(".cache"))?;
    symlink(simulator_command()?, scratch.path("xelower-sim"))?;
    symlink(std::env::current_exe()?.with_file_name("libxelower.so"), scratch.path("libxelower.so"))?;
    Ok(scratch)
}

/// Runs a command, and gives what it printed on both streams.
fn run(command: &str, scratch: &Scratch) -> Result<String> {
    let script = format!("PATH=$PWD:$PATH; export LD_LIBRARY_PATH=$PWD; exec 2>&1; {command}");
    Ok(Tool::new("bash").args(["-c", &script]).current_dir(scratch.dir()).run()?.text())
}

#[test]
fn every_command_succeeds_and_prints_what_is_shown() -> Result<()> {
    let mut commands_run = 0;
    for (path, page) in pages()? {
        let scratch = workshop()?;
        for command in blocks(&page, "sh").into_iter().flat_map(str::lines).filter(|line| !line.is_empty()) {
            match command.split(' ').find(|word| !word.contains('=')).unwrap_or_default() {
                "cargo" => {}
                script if script.starts_with("scripts/") => assert!(Path::new(ROOT).join(script).exists(), "{script}"),
                _ => commands_run += run(command, &scratch).map(|_| 1)?,
            }
        }
        for session in blocks(&page, "console") {
            let (command, shown) = session.split_once('\n').expect("a command and its output");
            assert_eq!(run(command.trim_start_matches("$ "), &scratch)?, shown, "{}", path.display());
        }
    }
    assert!(commands_run >= 15);
    Ok(())
}

#[test]
fn every_link_leads_to_a_file() -> Result<()> {
    for (path, page) in pages()? {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.starts_with("https:")) {
            assert!(path.with_file_name(target).exists(), "{} links to {target}", path.display());
        }
    }
    Ok(())
}
