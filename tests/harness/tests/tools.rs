//! Checks the harness itself on the stock route, above all that it notices failures.

use std::time::Duration;

use xelower_harness::{Launch, Memory, Program, Report, Result, Tool, clang, ocloc, opt, rustc, stock_spirv};

fn build(source: &str) -> Result<Program> {
    Program::build(&stock_spirv(clang(source, &[])?)?)
}

#[test]
fn a_tool_that_fails_hangs_or_is_missing_is_an_error() -> Result<()> {
    assert_eq!(Tool::new("cat").stdin("text").run()?.text(), "text");
    assert_eq!(Tool::new("false").output()?.status.code(), Some(1));
    assert!(Tool::new("false").run().is_err());
    assert!(Tool::new("/no/such/tool").output().is_err());
    assert!(Tool::new("sleep").arg("60").time_limit(Duration::from_millis(50)).output().is_err());
    Ok(())
}

#[test]
fn rustc_gives_bitcode() -> Result<()> {
    let module = rustc("#![no_std] #[no_mangle] pub fn k(n: &mut u32) { *n = 7 }", &[])?;
    assert!(opt(module, &[])?.contains("store i32 7"));
    Ok(())
}

#[test]
fn every_kind_of_argument_arrives() -> Result<()> {
    let mut program = build(
        "typedef struct { ulong address; int step; } Pair;
         kernel void k(global int *out, global int *none, local int *tile, Pair pair) {
             tile[get_local_id(1)] = get_global_id(1) + pair.step;
             barrier(CLK_LOCAL_MEM_FENCE);
             int far = *(global int *)pair.address;
             out[get_global_id(1)] = tile[1 - get_local_id(1)] + far + (ulong)none;
         }",
    )?;
    let report = Report::parse(
        r#"{"extensions": [], "kernels": [{"name": "k", "local_bytes": 0, "args": [
            {"kind": "buffer", "size": 8, "align": 8}, {"kind": "buffer", "size": 8, "align": 8},
            {"kind": "local", "size": 8, "align": 8}, {"kind": "value", "size": 16, "align": 8}]}]}"#,
    )?;
    let launch = Launch::new("k")
        .buffer(&[0i32; 4])
        .null()
        .local(8)
        .value([0i32, 0, 10])
        .shared(&[0i32, 100])
        .pointer((Memory::Arg(3), 0), (Memory::Shared(0), 4))
        .global_size([1, 4])
        .local_size([1, 2]);
    assert!(program.run(&launch).is_err(), "the struct lacks its padding");
    assert!(launch.clone().null().laid_out_by(&report).is_err());
    let after = program.run(&launch.laid_out_by(&report)?)?;
    assert_eq!(after.buffer::<i32>(0), [111, 110, 113, 112]);
    assert_eq!(after.shared::<i32>(0), [0, 100]);
    Ok(())
}

#[test]
fn a_kernel_that_crashes_or_hangs_is_an_error() -> Result<()> {
    let source = "kernel void k(volatile global int *flag) { while (!*flag); }";
    let crash = build(source)?.run(&Launch::new("k").null()).unwrap_err();
    assert!(crash.to_string().contains("SIGSEGV"), "{crash}");
    let endless = Launch::new("k").buffer(&[0]).time_limit(Duration::from_millis(200));
    let hang = build(source)?.run(&endless).unwrap_err();
    assert!(hang.to_string().contains("did not answer"), "{hang}");
    Ok(())
}

#[test]
fn igc_dumps_show_messages_and_unresolved_calls() -> Result<()> {
    let spirv = stock_spirv(clang(
        "int missing(int);
         kernel void k(global long *g, local uint *l) {
             atom_xchg(g + get_global_id(0), atomic_max(l + get_local_id(0), missing(1)));
             barrier(CLK_LOCAL_MEM_FENCE);
         }",
        &[],
    )?)?;
    for (device, atomics) in [
        ("dg2", ["dword_atomic.max.slm", "svm_atomic.xchg.64"]),
        ("pvc", ["lsc_atomic_umax.slm", "lsc_atomic_store.ugm.64"]),
    ] {
        let gpu = ocloc(&spirv, device)?;
        assert_eq!(gpu.atomics(), atomics);
        assert_eq!(gpu.fences().last().unwrap(), "barrier");
        assert!(gpu.kernel("k")?.instructions > 10);
        assert!(gpu.unresolved.iter().eq(["missing"]));
        assert!(gpu.expect_kernels(&["k"]).is_err());
    }
    Ok(())
}
