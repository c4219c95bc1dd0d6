//! What a kernel has that a native run cannot show: the status buffer, barriers, local memory and limits.

use xelower_harness::{Launch, Program, Result, Route, Scratch, Tool, cache_dir, ocloc, rustc};

use crate::{arguments, case::WORK_ITEMS, expect_same_bytes, xelower};

const KERNELS: &[&str] = &["--kernel", "k_*"];
const BUILTINS: &str = r#"#![no_std]
    extern "C" {
        #[link_name = "_Z13get_global_idj"] fn get_global_id(dimension: u32) -> usize;
        #[link_name = "_Z12get_local_idj"] fn get_local_id(dimension: u32) -> usize;
        #[link_name = "_Z7barrierj"] fn barrier(fences: u32);
    }"#;

#[test]
fn the_status_buffer_has_the_line_that_rust_reports() -> Result<()> {
    let case = arguments::case("plain/panics.rs");
    let native = case.run_natively()?;
    let lines: std::collections::BTreeSet<_> = native.panics.iter().map(|panic| panic.1).collect();
    assert!(lines.len() >= 10, "too few kinds of panic: {lines:?}");
    let bitcode = case.bitcode("-Copt-level=3")?;
    for route in Route::of_this_test() {
        let (mut program, report) =
            xelower().program_and_report(&bitcode, route, &[KERNELS, &["--panic-status"]].concat())?;
        for id in 0..WORK_ITEMS {
            let launch = case.launch().buffer(&[0u32; 3]).global_size([1]).global_offset([id]);
            let status = program.run(&launch.laid_out_by(&report)?)?.buffer::<u32>(2);
            let Some(&(_, line)) = native.panics.iter().find(|panic| panic.0 == id) else {
                assert_eq!(status, [0; 3], "work-item {id} on {route}");
                continue;
            };
            assert_eq!(status[..2], [1, line], "work-item {id} on {route}");
            let site = &report.more["panic_sites"][status[2] as usize];
            assert!(site["line"].is_null() || site["line"] == line, "{site}");
        }
    }
    Ok(())
}

#[test]
fn a_trap_keeps_its_check() -> Result<()> {
    let module = include_str!("../cases/trap.ll");
    let mut program = xelower().programs(module, &[])?;
    for (n, stored) in [(0, 0), (5, 1)] {
        let launch = Launch::new("k").value::<u32>(n).buffer(&[0u32]).global_size([1]);
        assert_eq!(program.run(&launch)?.buffer::<u32>(1), [stored]);
    }
    let gpu = ocloc(&xelower().spirv(module, &[])?, "dg2")?;
    assert!(gpu.kernel("k")?.visa.contains("cmp."), "IGC dropped the check");
    Ok(())
}

#[test]
fn a_full_stack_stops_the_work_item() -> Result<()> {
    let source = format!(
        "{BUILTINS}
        fn depth(n: u32) -> u32 {{ if n == 0 {{ 1 }} else {{ depth(n - 1).rotate_left(1) ^ n }} }}
        #[no_mangle] pub extern \"C\" fn k_deep(n: u32, out: &mut u32) {{ *out = depth(n) }}"
    );
    let (bitcode, flags) = (rustc(source, &[])?, [KERNELS, &["--panic-status", "--recursion-stack", "1600"]].concat());
    for route in Route::of_this_test() {
        let (mut program, report) = xelower().program_and_report(&bitcode, route, &flags)?;
        let mut run = |n: u32| {
            let after =
                program.run(&Launch::new("k_deep").value(n).buffer(&[0u32]).buffer(&[0u32; 3]).global_size([1]));
            after.map(|after| (after.buffer::<u32>(1)[0], after.buffer::<u32>(2)))
        };
        assert_eq!(run(90)?, ((1..=90).fold(1u32, |below, n| below.rotate_left(1) ^ n), vec![0; 3]));
        let (out, status) = run(1_000_000)?;
        assert_eq!((out, status[0]), (0, 1));
        assert_eq!(report.more["panic_sites"][status[2] as usize]["cause"], "stack overflow");
    }
    Ok(())
}

/// rustc gives the work-items that skip one step a barrier of their own for the next.
#[test]
fn barriers_that_rustc_copied_are_joined() -> Result<()> {
    let source = format!(
        "{BUILTINS}
        #[link_section = \".local\"] static mut SUMS: [u32; 17] = {{ let mut all = [0; 17]; all[16] = 1000; all }};
        #[no_mangle] pub unsafe extern \"C\" fn k_sum(out: *mut u32) {{
            let (sums, me) = ((&raw mut SUMS).cast::<u32>(), get_local_id(0));
            *sums.add(me) += get_global_id(0) as u32;
            barrier(1);
            for adders in [8, 4, 2, 1] {{
                if me < adders {{ *sums.add(me) += *sums.add(me + adders) }}
                barrier(1);
            }}
            *out.add(get_global_id(0)) = *sums + *sums.add(16);
        }}"
    );
    let bitcode = rustc(source, &[])?;
    let barriers = |text: String| text.matches("@_Z7barrierj(i32 noundef 1)").count();
    assert!(barriers(xelower_harness::opt(&bitcode, &[])?) > 5, "rustc no longer copies these barriers");
    assert_eq!(barriers(xelower().text(&bitcode, &["--kernel", "k_*", "--passes", "xe-retarget"])?), 5);

    let launch = Launch::new("k_sum").buffer(&[0u32; 48]).global_size([48]).local_size([16]);
    let expected: Vec<u32> = (0..48).map(|id| 1000 + (0..16).map(|me| id / 16 * 16 + me).sum::<u32>()).collect();
    assert_eq!(xelower().programs(&bitcode, KERNELS)?.run(&launch)?.buffer::<u32>(0), expected);
    ocloc(&xelower().spirv(&bitcode, &["--kernel", "k_*"])?, "dg2")?.expect_kernels(&["k_sum"])
}

/// With the commands of `docs/rust-kernels.md`.
#[test]
fn core_can_be_a_second_input() -> Result<()> {
    let manual = include_str!("../../docs/rust-kernels.md");
    let commands =
        manual.split("```sh\n").filter_map(|block| block.split("```").next()).find(|it| it.contains("libcore"));
    let (case, scratch) = (arguments::case("plain/splitting.rs"), Scratch::new());
    scratch.write("kernel.bc", case.bitcode("-Copt-level=3")?);
    assert!(
        xelower()
            .errors(std::fs::read(scratch.path("kernel.bc"))?, KERNELS)?
            .contains("core::str::converts::from_utf8")
    );

    let script =
        format!("xelower() {{ \"$0\" --portable --report k.json \"$@\"; }}\n{}", commands.expect("the commands"));
    Tool::new("bash").args(["-ec", &script]).arg(xelower().path()).current_dir(scratch.dir()).run()?;
    let report = xelower_harness::Report::parse(std::fs::read(scratch.path("k.json"))?)?;
    let (spirv, native) = (std::fs::read(scratch.path("kernel.spv"))?, case.run_natively()?);
    for route in Route::of_this_test() {
        expect_same_bytes(&case.run(Program::on(route, &spirv, report.build_options())?, &report)?, &native)?;
    }
    Ok(())
}

#[test]
fn the_example_checks_its_answer() -> Result<()> {
    let cargo = Tool::new(env!("CARGO")).args(["run", "--quiet", "--example", "rust_kernel"]);
    let cargo = cargo.env("OCL_ICD_VENDORS", cache_dir().join("icd")).current_dir(env!("CARGO_MANIFEST_DIR"));
    let printed = cargo.run()?.text();
    let kernel = include_str!("../../examples/rust_kernel/kernel.rs");
    let line = kernel.lines().position(|line| line.contains("assert!")).expect("an assertion") + 1;
    assert!(printed.contains("add up to 333833500") && printed.contains(&format!("at line {line}\n")), "{printed}");
    Ok(())
}

#[test]
fn c_for_the_host_can_print() -> Result<()> {
    let source = r#"#include <stdio.h>
        void k_print(int n) { printf("%d %s, ", n, "literal"); printf("!"); printf("plain\n"); }"#;
    let clang = Tool::new("clang-22").args(["-x", "c", "-O2", "-emit-llvm", "-c", "-", "-o", "-"]).stdin(source);
    let mut program = xelower().programs(clang.run()?.stdout, KERNELS)?;
    program.run(&Launch::new("k_print").value(7).global_size([1]))?;
    assert_eq!(program.printed()?, "7 literal, !plain\n");
    Ok(())
}
