//! What the driver's build needs, and what the report says that each kernel costs.

use xelower_harness::{Igc, Launch, Result, Route, Scratch, Tool, clang};

use crate::{KERNEL, assert_refused, building, reading, with_report, xelower};

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

#[test]
fn emulated_doubles_are_right_and_need_their_option_only_where_the_device_lacks_them() -> Result<()> {
    let doubles = clang("kernel void k(global double *p) { p[2] = p[0] * p[1] + 1e-300; }", &["-ffp-contract=off"])?;
    let options = |module: &[u8], device| -> Result<String> {
        Ok(xelower().spirv_and_report(module, &["--emulate-fp64", "--device", device])?.1.build_options().to_owned())
    };
    assert_eq!(options(&doubles, "dg2")?, "-cl-fp64-gen-emu");
    assert_eq!((options(&doubles, "pvc")?, options(KERNEL.as_bytes(), "dg2")?), Default::default());
    assert_refused(reading(&doubles).arg("--check"), &["--emulate-fp64"]);
    assert_refused(reading(&doubles).args(["--check", "--emulate-fp64", "--device=tgllp"]), &["only on Arc A-series"]);

    building(&doubles, Igc::New).arg("--emulate-fp64").run()?;
    assert_refused(building(&doubles, Igc::Old).arg("--emulate-fp64"), &["too old", "--ocloc"]);
    let mut program = xelower().program(&doubles, Route::Gpu("dg2"), &["--emulate-fp64"])?;
    let after = program.run(&Launch::new("k").buffer(&[0.1f64, 3e-300, 0.0]))?;
    assert_eq!(after.buffer::<f64>(0)[2], 0.1 * 3e-300 + 1e-300);
    Ok(())
}

#[test]
fn options_reach_the_report_and_the_binary_as_text() -> Result<()> {
    const LARGE: &str = "-cl-intel-greater-than-4GB-buffer-required";
    assert_eq!(xelower().spirv_and_report(KERNEL, &[])?.1.more["build_options"], "");
    for igc in [Igc::Old, Igc::New] {
        let scratch = Scratch::new();
        let command = building(KERNEL, igc).args(["--large-buffers", "--ocloc-options", "-DX=$(touch y);z"]);
        let (binary, report, _) = with_report(command.current_dir(scratch.dir()))?;
        assert_eq!(report.build_options(), LARGE);
        assert!(contains(&binary, &format!("{LARGE} -DX=$(touch y);z")), "{igc}");
    }
    Ok(())
}

#[test]
fn ocloc_may_be_named_by_a_relative_path() -> Result<()> {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(Igc::New.ocloc()?, scratch.path("my ocloc"))?;
    let with = |ocloc| {
        reading(KERNEL).args(["--emit=bin", "-o-", "--device=ptl", "--ocloc", ocloc]).current_dir(scratch.dir())
    };
    with("./my ocloc").run()?;
    assert_refused(with("./absent"), &["cannot run ./absent"]);
    Ok(())
}

#[test]
fn a_binary_gets_the_workarounds_for_the_igc_of_its_ocloc() -> Result<()> {
    let module = include_str!("../../src/passes/workarounds/reproducers/load-merging.ll");
    let is_shielded = |command: Tool| -> Result<bool> {
        Ok(command.args(["--print-after", "xe-avoid-load-merging"]).run()?.stderr.contains("load volatile"))
    };
    assert!(is_shielded(building(module, Igc::Old))?);
    assert!(!is_shielded(building(module, Igc::New))?);
    assert!(is_shielded(building(module, Igc::New).args(["--igc", "1.0.12504"]))?);
    assert!(is_shielded(reading(module).arg("--check"))?);
    Ok(())
}

#[test]
fn exports_survive_into_a_binary_or_are_an_error() -> Result<()> {
    let source =
        "constant int table[2] = {1, 2}; int lonely(int x) { return x + 1; } kernel void k(global int *p) { *p = 1; }";
    let module = clang(source, &[])?;
    let exporting = |igc| building(&module, igc).args(["--export", "lonely", "--export", "table"]);
    for flags in [&[][..], &["--portable"]] {
        let scratch = Scratch::new();
        let binary = scratch.write("k.bin", exporting(Igc::New).args(flags).run()?.stdout);
        let symbols = Tool::new("llvm-nm-22").args(["--defined-only", "--extern-only", "-j"]).arg(binary).run()?.text();
        assert_eq!(symbols, "lonely\ntable\n");
    }
    exporting(Igc::Old).run()?;

    // This `ocloc` takes no options.
    let scratch = Scratch::new();
    let script = format!("#!/bin/bash\nexec '{}' \"${{@:1:9}}\"\n", Igc::New.ocloc()?.display());
    Tool::new("install").args(["/dev/stdin", "deaf"]).stdin(script).current_dir(scratch.dir()).run()?;
    assert_refused(exporting(Igc::New).arg("--ocloc").arg(scratch.path("deaf")), &["lacks the export `lonely`"]);
    Ok(())
}

/// A kernel with an array of this many `int`s that has to stay in memory.
fn with_array(length: u64) -> Result<Vec<u8>> {
    let body = format!("int a[{length}]; for (int i = 0; i < n; i++) a[p[i]] = i; p[get_global_id(0)] = a[n];");
    clang(format!("kernel void k(global int *p, int n) {{ {body} }}"), &[])
}

#[test]
fn the_report_of_a_binary_says_what_each_kernel_costs() -> Result<()> {
    assert!(!xelower().spirv_and_report(KERNEL, &[])?.1.kernels[0].more.contains_key("simd"));
    let cost = |module: &[u8], igc, device| -> Result<[u64; 3]> {
        let (_, report, messages) = with_report(building(module, igc).args(["--device", device]))?;
        assert_eq!(messages, "");
        let figure = |key: &str| report.kernels[0].more.get(key).and_then(|figure| figure.as_u64());
        assert!(igc == Igc::Old || figure("spill_bytes").is_some());
        Ok([figure("simd").unwrap(), figure("private_bytes").unwrap(), figure("spill_bytes").unwrap_or(0)])
    };
    for (igc, device) in [(Igc::Old, "dg2"), (Igc::Old, "pvc"), (Igc::New, "dg2"), (Igc::New, "bmg")] {
        let [simd, private, spills] = cost(&with_array(1000)?, igc, device)?;
        assert!([8, 16, 32].contains(&simd) && spills == 0, "{igc} for {device}: {simd}, {spills}");
        // Scratch space may come in powers of two.
        assert!((4000 * simd..=4096 * simd).contains(&private), "{igc} for {device}: {private} at {simd}");
    }

    let values = |text: &str| (0..150).map(|index| text.replace('#', &index.to_string())).collect::<String>();
    let body = values("float v# = p[i + # * n];")
        + "for (int j = 0; j < n; j++) {"
        + &values("v# *= p[j];")
        + "}"
        + &values("p[i + # * n] = v#;");
    let source = format!(
        "__attribute__((intel_reqd_sub_group_size(32))) kernel void k(global float *p, int n) {{ int i = get_global_id(0); {body} }}"
    );
    let crowded = clang(source, &[])?;
    let [simd, private, spills] = cost(&crowded, Igc::New, "dg2")?;
    // The registers of a thread hold 4 KiB.
    assert!(simd == 32 && private == 0 && spills >= 150 * 32 * 4 - 4096, "{private}, {spills}");
    Ok(())
}

#[test]
fn much_private_memory_gets_one_warning() -> Result<()> {
    let warnings = |command: Tool| -> Result<Vec<String>> {
        Ok(command
            .run()?
            .stderr
            .lines()
            .filter(|line| line.contains("private memory for each"))
            .map(Into::into)
            .collect())
    };
    let module = with_array(10_000)?;
    let [estimate] = &warnings(reading(&module).arg("--check"))?[..] else { panic!("not one estimate") };
    assert!(estimate.contains("at least 312 KiB"), "{estimate}");
    let [figure] = &warnings(building(&module, Igc::New))?[..] else { panic!("not one figure") };
    assert!(figure.contains("may fail to launch") && !figure.contains("at least"), "{figure}");
    Ok(())
}
