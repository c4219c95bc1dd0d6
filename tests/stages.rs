//! The table of stages tells the truth: what it lists is all that runs, and no stage minds how it was started.

use std::{fs, path::Path};

use xelower_harness::{Result, Tool, Xelower, corpus, rustc};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const RUST_FLAGS: &[&str] = &["--kernel", "k_*", "--panic-status"];

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

fn listed() -> Result<Vec<String>> {
    let list = xelower().tool().arg("--list-passes").run()?.text();
    Ok(list.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect())
}

fn case(name: &str) -> Result<Vec<u8>> {
    Ok(fs::read(Path::new(ROOT).join("tests/cases").join(name))?)
}

fn rust_kernel(file: &str, level: &str) -> Result<Vec<u8>> {
    let kernels = Path::new(ROOT).join("tests/rust_kernels/kernels");
    let source = fs::read_to_string(kernels.join(file))?;
    rustc(source.replace("../entry.rs", &kernels.join("entry.rs").to_string_lossy()), &[level])
}

#[test]
fn the_listed_stages_give_what_the_pipeline_gives() -> Result<()> {
    let mut modules = vec![(corpus::darktable("blurs")?.bitcode()?, &[][..])];
    for entry in fs::read_dir(Path::new(ROOT).join("tests/cases"))? {
        modules.push((fs::read(entry?.path())?, &[]));
    }
    for (file, level) in [("plain/dispatch.rs", "-Copt-level=3"), ("plain/panics.rs", "-Copt-level=0")] {
        modules.push((rust_kernel(file, level)?, RUST_FLAGS));
    }
    let (all, mut lowered) = (listed()?.join(","), 0);
    for (module, flags) in &modules {
        for format in ["ll", "spv"] {
            let run = || xelower().tool().args(["-", "--emit", format, "-o", "-"]).args(*flags).stdin(module);
            let (whole, by_name) = (run().output()?, run().args(["--passes", &all]).output()?);
            assert!(whole.stdout == by_name.stdout && whole.stderr == by_name.stderr, "{whole}\n{by_name}");
            lowered += usize::from(whole.status.success());
        }
    }
    assert!(lowered > modules.len());
    Ok(())
}

/// The plugin starts afresh for each pass, so nothing but the module can carry anything from one to the next.
#[test]
fn stages_that_run_one_at_a_time_give_what_the_pipeline_gives() -> Result<()> {
    let plugin = std::env::current_exe()?.with_file_name("libxelower.so");
    let modules =
        [(case("atomic-i64-local.ll")?, ""), (rust_kernel("plain/parser.rs", "-Copt-level=3")?, "<kernel=k_*>")];
    for (module, parameters) in modules {
        let opt = |passes: String| {
            let opt = Tool::new("opt-22").arg("-load-pass-plugin").arg(&plugin).arg(format!("-passes={passes}"));
            opt.arg("-S").stdin(&module).run().map(|output| output.text())
        };
        let one_by_one: Vec<_> = listed()?.iter().map(|stage| format!("{stage}{parameters}")).collect();
        assert_eq!(opt(one_by_one.join(","))?, opt(format!("xelower{parameters}"))?);
    }
    Ok(())
}

#[test]
fn every_stage_is_timed_and_can_be_printed() -> Result<()> {
    let stages = listed()?;
    let run = |flags: &[&str]| xelower().tool().args(["-", "--check"]).args(flags).stdin(case("fence.ll")?).run();
    let times = run(&["--time-passes"])?.stderr;
    let timed: Vec<_> = times.lines().filter_map(|line| line.split(" ms  ").nth(1)).skip(1).collect();
    assert_eq!(timed, [&stages[..], &["emit".to_owned()]].concat());

    let printed = |names: &str| -> Result<Vec<String>> {
        let text = run(&["--print-after", names])?.stderr;
        Ok(text.lines().filter_map(|line| Some(line.strip_prefix("; *** IR after ")?.replace(" ***", ""))).collect())
    };
    assert_eq!(printed(&stages.join(","))?, stages);
    let groups = ["xe-retarget", "xe-kernel-abi", "igc-resolve-atomics", "xe-legalize"];
    assert_eq!(printed(&groups.join(","))?, groups);
    Ok(())
}

#[test]
fn any_stage_can_run_first() -> Result<()> {
    let module = rust_kernel("samples/wide.rs", "-Copt-level=3")?;
    for stage in listed()? {
        let output = xelower().check(&module, &["--passes", &stage])?;
        assert!(output.status.success() || stage == "xe-check", "{output}");
    }
    Ok(())
}

/// The files are the first release's output and report for a kernel whose arguments need carriers.
#[test]
fn ir_that_an_earlier_release_lowered_keeps_its_report() -> Result<()> {
    let stored = Path::new(ROOT).join("tests/stored/carrier");
    let report = xelower().tool().arg(stored.with_extension("ll")).args(["--report", "-"]).run()?.stdout;
    let kernels = |json: &[u8]| serde_json::from_slice(json).map(|report: serde_json::Value| report["kernels"].clone());
    assert_eq!(kernels(&report)?, kernels(&fs::read(stored.with_extension("json"))?)?);
    Ok(())
}
