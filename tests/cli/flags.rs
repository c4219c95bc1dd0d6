//! Usage errors, and the flags that print something.

use xelower::Device;
use xelower_harness::{Report, Result, Scratch, Tool};

use crate::{BINARY, KERNEL, assert_refused, reading, xelower};

fn printed(flags: &[&str]) -> Result<String> {
    Ok(xelower().tool().args(flags).run()?.text())
}

#[test]
fn usage_errors_exit_with_1_and_say_what_is_possible() {
    assert_refused(xelower().tool(), &["INPUT"]);
    for (flags, words) in [
        (&["--check", "--devise", "dg2"][..], &["--devise", "--device"][..]),
        (&["--check", "--device", "gfx90a"], &["gfx90a", "tgllp", "pvc"]),
        (&["--check", "--passes", "xe-nothing"], &["xe-nothing", "igc-resolve-atomics"]),
        (&["--check", "--passes", "xe-check", "--print-after", "xe-legalize"], &["xe-legalize", "does not run"]),
        (&["--check", "--igc", "new"], &["IGC version"]),
        (&["--check", "--timeout=-1"], &["seconds"]),
        (&["--check", "-"], &["only once"]),
        (&[], &["-o FILE", "--check"]),
        (&["-o", "kernel.exe"], &["kernel.exe", ".spv"]),
        (&["-S", "-o", "kernel.spv"], &["-S", "kernel.spv"]),
    ] {
        assert_refused(reading(KERNEL).args(flags), words);
    }
}

#[test]
fn help_version_and_lists_describe_the_tool() -> Result<()> {
    assert!(printed(&["--help"])?.contains("Examples:\n  xelower kernel.bc -o"));
    assert!(printed(&["--version"])?.starts_with(concat!("xelower ", env!("CARGO_PKG_VERSION"), " (LLVM 22.")));
    let passes = printed(&["--list-passes"])?;
    assert!(passes.starts_with("xe-mark-kernels ") && passes.lines().last().unwrap().starts_with("xe-check "));
    let devices = printed(&["--list-devices"])?;
    assert!(Device::ALL.iter().all(|device| devices.contains(&format!("\n{device} "))), "{devices}");
    Ok(())
}

#[test]
fn bash_completes_flags_and_device_names() -> Result<()> {
    let ask = "\nCOMP_WORDS=(xelower --device tg) COMP_CWORD=2; _xelower xelower tg --device; echo ${COMPREPLY[@]}";
    let script = printed(&["--completions", "bash"])? + ask;
    assert_eq!(Tool::new("bash").stdin(script).run()?.text(), "tgllp\n");
    assert!(printed(&["--completions", "zsh"])?.contains("--print-after"));
    Ok(())
}

#[test]
fn time_passes_has_a_line_for_each_stage_in_order() -> Result<()> {
    let timed = |passes: &str| -> Result<Vec<String>> {
        let output = reading(KERNEL).args(["--time-passes", "--passes", passes, "-o", "-"]).run()?;
        let name = |line: &str| {
            let (time, name) = line.split_once(" ms  ").expect(line);
            assert!(time.trim().parse::<f64>().is_ok(), "{line}");
            name.to_owned()
        };
        Ok(output.stderr.lines().map(name).collect())
    };
    assert_eq!(timed("xe-check,xe-legalize")?, ["read", "xe-check", "xe-legalize", "emit"]);
    assert_eq!(timed("")?, ["read", "emit"]);
    Ok(())
}

#[test]
fn print_after_shows_the_module_on_standard_error() -> Result<()> {
    let output = reading(KERNEL).args(["--check", "--print-after", "xe-kernel-abi"]).run()?;
    assert!(output.stderr.contains("IR after xe-kernel-abi") && output.stderr.contains("store i32 42"), "{output}");
    assert!(output.stdout.is_empty());
    Ok(())
}

#[test]
fn check_writes_no_module_but_a_report_that_is_asked_for() -> Result<()> {
    let scratch = Scratch::new();
    let output = reading(KERNEL).args(["--check", "--report", "-", "-o"]).arg(scratch.path("k.spv")).run()?;
    assert_eq!(Report::parse(output.stdout)?.kernels[0].name, "answer");
    assert!(!scratch.path("k.spv").exists());
    Ok(())
}

/// What a shell command prints to a terminal.
pub fn on_a_terminal(command: &str) -> Tool {
    Tool::new("script").args(["-qc", command, "/dev/null"]).env("XELOWER", BINARY).env("TERM", "xterm")
}

#[test]
fn colour_is_for_terminals_that_want_it() -> Result<()> {
    let command = "\"$XELOWER\" missing.bc --check";
    assert!(on_a_terminal(command).env("NO_COLOR", "").output()?.text().contains("\x1b[1;31merror:\x1b[0m cannot"));
    assert!(on_a_terminal(command).env("NO_COLOR", "1").output()?.text().starts_with("error: cannot"));
    assert!(xelower().tool().args(["missing.bc", "--check"]).output()?.stderr.starts_with("error: cannot"));
    assert!(on_a_terminal("\"$XELOWER\" missing.bc -o -").output()?.text().contains("garble the terminal"));
    Ok(())
}
