//! `xe-check` against the real tools: it refuses what they get wrong, and nothing that they get right.

use xelower_harness::{Result, Xelower, clang, corpus, ocloc, overloads, stock_spirv};

const ALONE: &[&str] = &["--passes", "xe-check"];

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

fn module(declarations: &str, parameters: &str, body: &str) -> String {
    format!(
        "target datalayout = \"e-i64:64-v48:64-v96:128\"\ntarget triple = \"spirv64\"\n{declarations}
         define spir_kernel void @k(ptr addrspace(1) %out{parameters}) {{\n{body}\nret void\n}}"
    )
}

fn passes_check(module: &str, device: &str) -> Result<bool> {
    let output = xelower().tool().args(["-", "-o", "-", "--device", device]).args(ALONE).stdin(module).output()?;
    assert!(output.status.success() || !output.stderr.contains("not valid"), "{output}");
    Ok(output.status.success())
}

#[test]
fn the_argument_limit_is_the_one_that_ocloc_has() -> Result<()> {
    let image = "target(\"spirv.Image\", void, 1, 0, 0, 0, 0, 0, 0)";
    // With the buffer and the struct, 16 bytes are left.
    for (rest, fits) in [
        ("i8, i64, i8, i32, i16", true),
        ("i8, i64, i8, i32, i16, i8", false),
        ("<3 x i32>", true),
        ("<3 x i32>, i8", false),
        (&format!("{image}, target(\"spirv.Sampler\")"), true),
        (&format!("{image}, ptr addrspace(3), i8"), false),
    ] {
        let module =
            module("", &format!(", ptr byval({{ [253 x i64] }}), {rest}"), "store i8 1, ptr addrspace(1) %out");
        assert_eq!(ocloc(&stock_spirv(&module)?, "dg2").is_ok(), fits, "ocloc on {rest}");
        assert_eq!(passes_check(&module, "dg2")?, fits, "xe-check on {rest}");
    }
    Ok(())
}

#[test]
fn double_is_refused_where_ocloc_refuses_it() -> Result<()> {
    let stored = module("", "", "store double 1.0, ptr addrspace(1) %out");
    let unused = module("", ", double %unused", "store i8 1, ptr addrspace(1) %out");
    for (module, device, builds) in [(&stored, "dg2", false), (&stored, "pvc", true), (&unused, "dg2", true)] {
        assert_eq!(ocloc(&stock_spirv(module)?, device).is_ok(), builds, "ocloc for {device} on {module}");
        assert_eq!(passes_check(module, device)?, builds, "xe-check for {device} on {module}");
    }
    Ok(())
}

#[test]
fn the_barrier_warning_comes_when_igc_writes_no_fence() -> Result<()> {
    for (semantics, has_fence) in [(0x10, false), (0x100, false), (0x110, true)] {
        let barrier = "spir_func void @_Z22__spirv_ControlBarrieriii";
        let body = format!("store i32 1, ptr addrspace(3) %l\ncall {barrier}(i32 2, i32 2, i32 {semantics})");
        let module = module(&format!("declare {barrier}(i32, i32, i32)"), ", ptr addrspace(3) %l", &body);
        let fences = ocloc(&stock_spirv(&module)?, "pvc")?.fences();
        assert_eq!(fences.iter().any(|fence| fence.contains("fence")), has_fence, "{semantics:#x}: {fences:?}");
        assert_eq!(xelower().check(&module, &[])?.stderr.contains("orders no memory"), !has_fence, "{semantics:#x}");
    }
    Ok(())
}

#[test]
fn every_overload_in_clangs_header_is_known() -> Result<()> {
    let all = overloads::all()?;
    assert!(all.len() > 10_000, "only {} builtins were found", all.len());
    for module in overloads::callers(&all)? {
        let output = xelower().check(module, &[ALONE, &["--device", "bmg"]].concat())?;
        assert!(output.status.success(), "{output:.2000}");
    }
    Ok(())
}

#[test]
fn a_builtin_that_igc_leaves_unresolved_is_refused() -> Result<()> {
    let source = "kernel void k(global uint *out) { intel_sub_group_block_prefetch_ui(out); }";
    let module = clang(source, &["-cl-std=CL2.0", "-cl-no-stdinc", "-include", "opencl-c.h"])?;
    assert!(!ocloc(&stock_spirv(&module)?, "dg2")?.unresolved.is_empty());
    assert!(xelower().errors(&module, ALONE)?.contains("IGC leaves the builtin"));
    Ok(())
}

#[test]
fn messages_give_source_lines_and_the_way_from_the_kernel() -> Result<()> {
    let source = "int __attribute__((overloadable)) missing(int);
                  int __attribute__((overloadable, noinline)) middle(int x) { return missing(x); }
                  kernel void k(global int *out) {
                      *out = middle(*out);
                      barrier(0);
                  }";
    let output = xelower().check(clang(source, &["-g"])?, &[])?;
    assert_eq!(output.status.code(), Some(1), "{output}");
    let has_line = |parts: &[&str]| output.stderr.lines().any(|line| parts.iter().all(|part| line.contains(part)));
    assert!(has_line(&["error", "`missing(int)`"]), "{output}");
    assert!(has_line(&["-->", ":2:", "`middle(int)`"]), "{output}");
    assert!(has_line(&["called by", ":4:"]) && has_line(&["called by kernel `k`"]), "{output}");
    assert!(has_line(&["warning", "orders no memory"]) && has_line(&["-->", ":5:"]), "{output}");
    Ok(())
}

#[test]
fn arguments_that_are_too_large_name_the_kernel_and_the_limit() -> Result<()> {
    for device in ["dg2", "pvc"] {
        let messages = xelower().errors(include_str!("cases/args-too-large.ll"), &["--device", device])?;
        assert!(["`k`", "2056", "2048"].iter().all(|part| messages.contains(part)), "{messages}");
    }
    Ok(())
}

#[test]
fn real_modules_raise_nothing() -> Result<()> {
    for name in ["basic", "atrous", "demosaic_vng"] {
        let module = corpus::darktable(name)?.bitcode()?;
        for flags in [&[], ALONE] {
            let output = xelower().tool().args(["-", "-o", "-"]).args(flags).stdin(&module).output()?;
            assert!(output.status.success() && output.stderr.is_empty(), "{name} {flags:?}: {}", output.stderr);
        }
    }
    Ok(())
}
