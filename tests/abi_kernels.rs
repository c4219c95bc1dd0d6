//! Kernel arguments arrive byte for byte: built by `ocloc`, and run on both routes from the report alone.

use serde_json::json;
use xelower_harness::{Launch, Memory, Program, Programs, Report, Result, Route, Scratch, Tool, Xelower, clang, ocloc};

const HEADER: &str = "target datalayout = \"e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512\"
                      target triple = \"spirv64\"\n";

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

/// Checks that `ocloc` builds every kernel, and gives the SPIR-V and its report.
fn build_for(device: &str, module: &str) -> Result<(Vec<u8>, Report)> {
    let (spirv, report) = xelower().spirv_and_report(module, &["--device", device])?;
    ocloc(&spirv, device)?.expect_kernels(&report.kernels.iter().map(|kernel| &kernel.name).collect::<Vec<_>>())?;
    Ok((spirv, report))
}

/// Builds for pvc and dg2, and readies dg2's module to run on the CPU runtime, and pvc's in the simulator.
fn build(module: impl AsRef<str>) -> Result<(Programs, Report)> {
    let (for_pvc, _) = build_for("pvc", module.as_ref())?;
    let (for_dg2, report) = build_for("dg2", module.as_ref())?;
    let build = |route: Route| Program::on(route, if route == Route::Cpu { &for_dg2 } else { &for_pvc }, "");
    Ok((Programs::new([Route::Cpu, Route::Gpu("pvc")], build)?, report))
}

fn pattern(size: usize) -> Vec<u8> {
    (0..size).map(|index| (index * 37 % 251 + 1) as u8).collect()
}

#[test]
fn the_known_faults_are_mended() -> Result<()> {
    let k = || Launch::new("k");
    let cases = [
        (include_str!("cases/byval-array.ll"), k().bytes(&[42]), 42),
        (include_str!("cases/byval-padding.ll"), k().value([1, 1 << 40 | 5u64]), 1 << 40 | 5),
        (include_str!("cases/struct-parameter.ll"), k().value([3, 4u32]), 4),
        (include_str!("cases/generic-kernel-arg.ll"), k(), 7),
        (include_str!("cases/cc-mismatch.ll"), k(), 7),
    ];
    for (module, launch, expected) in cases {
        let (mut program, report) = build(module)?;
        let after = program.run(&launch.buffer(&[0u64]).laid_out_by(&report)?)?;
        assert_eq!(after.buffer::<u64>(report.kernels[0].args.len() - 1), [expected], "{module}");
    }
    Ok(())
}

#[test]
fn a_barrier_without_a_fence_is_a_warning_and_still_runs() -> Result<()> {
    let module = include_str!("cases/barrier-no-fence.ll");
    assert!(xelower().check(module, &[])?.stderr.contains("warning: this barrier orders no memory"));
    build_for("dg2", module)?;
    build_for("pvc", module)?;
    // What it reads is undefined, so the routes need not agree.
    for route in Route::of_this_test() {
        let (mut program, report) = xelower().program_and_report(module, route, &[])?;
        program.run(&Launch::new("k").local(4).buffer(&[0u32]).laid_out_by(&report)?)?;
    }
    Ok(())
}

/// Each kernel copies all bytes of its argument out, padding included, and how far its address is from aligned.
#[test]
fn byval_arguments_arrive_whole_and_aligned() -> Result<()> {
    let cases = [
        ("i8", 1, 1),
        ("i64", 8, 8),
        ("i128", 16, 8),
        ("double", 8, 8),
        ("<3 x float>", 16, 16),
        ("<5 x i16>", 16, 16),
        ("[3 x i8]", 3, 1),
        ("[40 x i8]", 40, 8),
        ("[1021 x i8]", 1021, 1),
        ("[2030 x i8]", 2030, 2),
        ("[2 x [3 x i16]]", 12, 2),
        ("[2 x { i8, i64 }]", 32, 8),
        ("{ i32, i64 }", 16, 8),
        ("{ i1, i24, bfloat }", 12, 4),
        ("{ i8, ptr addrspace(4), ptr addrspace(3) }", 24, 8),
        ("{ i32, {}, [0 x i64], i32 }", 16, 8),
        ("<{ i8, i32, i16 }>", 7, 1),
        ("{ i32, i32 }", 8, 1),
        ("{ i32, [28 x i8] }", 32, 32),
        ("{ [32 x i64] }", 256, 256),
    ];
    let kernels = cases.iter().enumerate().map(|(index, (ty, size, align))| {
        format!(
            "define spir_kernel void @k{index}(i8 %first, ptr byval({ty}) align {align} %value, ptr addrspace(1) %out) {{
               %address = ptrtoint ptr %value to i64
               %seen = alloca i64
               store volatile i64 %address, ptr %seen
               %opaque = load volatile i64, ptr %seen
               %excess = urem i64 %opaque, {align}
               store i64 %excess, ptr addrspace(1) %out
               %rest = getelementptr i8, ptr addrspace(1) %out, i64 8
               call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) %rest, ptr %value, i64 {size}, i1 false)
               ret void
             }}\n"
        )
    });
    let (mut program, report) = build(HEADER.to_owned() + &kernels.collect::<String>())?;
    for ((ty, size, align), kernel) in cases.into_iter().zip(&report.kernels) {
        assert_eq!((kernel.args[1].size, kernel.args[1].align), (size, align), "{ty}");
        let launch = Launch::new(&kernel.name).value(1u8).bytes(&pattern(size)).buffer(&vec![0u8; 8 + size]);
        let out = program.run(&launch.laid_out_by(&report)?)?.buffer::<u8>(2);
        assert_eq!(out[8..], pattern(size), "{ty}");
        assert_eq!(usize::from_le_bytes(out[..8].try_into()?), 0, "the address of {ty}");
    }
    Ok(())
}

/// Each kernel stores its argument. The bytes that the type defines must come back.
#[test]
fn first_class_arguments_arrive_whole() -> Result<()> {
    type Ranges = &'static [(usize, usize)];
    let cases: &[(&str, usize, Ranges)] = &[
        ("i24", 4, &[(0, 3)]),
        ("i48", 8, &[(0, 6)]),
        ("i96", 16, &[(0, 12)]),
        ("i128", 16, &[(0, 16)]),
        ("half", 2, &[(0, 2)]),
        ("bfloat", 2, &[(0, 2)]),
        ("double", 8, &[(0, 8)]),
        ("<1 x i32>", 4, &[(0, 4)]),
        ("<3 x i8>", 4, &[(0, 3)]),
        ("<6 x i8>", 8, &[(0, 6)]),
        ("<5 x i32>", 32, &[(0, 20)]),
        ("<16 x i1>", 2, &[(0, 2)]),
        ("<2 x double>", 16, &[(0, 16)]),
        ("[3 x i32]", 12, &[(0, 12)]),
        ("{ double, i32 }", 16, &[(0, 12)]),
        ("{ i64, i24 }", 16, &[(0, 11)]),
        ("{ i8, [2 x { i16, float }] }", 20, &[(0, 1), (4, 6), (8, 14), (16, 20)]),
        ("<{ i8, i64 }>", 9, &[(0, 9)]),
        ("{}", 1, &[]),
        ("[0 x i32]", 1, &[]),
    ];
    let kernels = cases.iter().enumerate().map(|(index, (ty, ..))| {
        format!(
            "define spir_kernel void @k{index}({ty} %value, i1 %flag, ptr addrspace(1) %out) {{
               %word = select i1 %flag, i8 7, i8 9
               store i8 %word, ptr addrspace(1) %out
               %rest = getelementptr i8, ptr addrspace(1) %out, i64 32
               store {ty} %value, ptr addrspace(1) %rest
               ret void
             }}\n"
        )
    });
    let (mut program, report) = build(HEADER.to_owned() + &kernels.collect::<String>())?;
    for (&(ty, size, defined), kernel) in cases.iter().zip(&report.kernels) {
        assert_eq!((kernel.args[0].size, kernel.args[1].size), (size, 1), "{ty}");
        let launch = Launch::new(&kernel.name).bytes(&pattern(size)).value(size as u8 % 2).buffer(&[0u8; 64]);
        let out = program.run(&launch.laid_out_by(&report)?)?.buffer::<u8>(2);
        assert_eq!(out[0], if size % 2 == 1 { 7 } else { 9 }, "the flag after {ty}");
        for &(start, end) in defined {
            assert_eq!(out[32..][start..end], pattern(size)[start..end], "{ty}");
        }
    }
    Ok(())
}

#[test]
fn byval_works_in_any_address_space() -> Result<()> {
    let kernels = (1..=4).map(|space| {
        format!(
            "define spir_kernel void @k{space}(ptr addrspace({space}) byval([4 x i32]) %a, i64 %i, ptr addrspace(1) %out) {{
               %at = getelementptr i32, ptr addrspace({space}) %a, i64 %i
               %value = load i32, ptr addrspace({space}) %at
               store i32 %value, ptr addrspace(1) %out
               %next = getelementptr i32, ptr addrspace(1) %out, i64 1
               call void @llvm.memcpy.p1.p{space}.i64(ptr addrspace(1) %next, ptr addrspace({space}) %a, i64 4, i1 false)
               ret void
             }}\n"
        )
    });
    let (mut program, report) = build(HEADER.to_owned() + &kernels.collect::<String>())?;
    for kernel in &report.kernels {
        let launch = Launch::new(&kernel.name).value([5, 6, 7, 8u32]).value(2u64).buffer(&[0u32; 2]);
        assert_eq!(program.run(&launch.laid_out_by(&report)?)?.buffer::<u32>(2), [7, 5], "{}", kernel.name);
    }
    Ok(())
}

#[test]
fn a_pointer_inside_an_argument_is_reported_and_usable() -> Result<()> {
    let (mut program, report) = build(format!(
        "{HEADER}define spir_kernel void @k({{ i32, ptr addrspace(4) }} %slice) {{
           %value = extractvalue {{ i32, ptr addrspace(4) }} %slice, 0
           %to = extractvalue {{ i32, ptr addrspace(4) }} %slice, 1
           store i32 %value, ptr addrspace(4) %to
           ret void
         }}"
    ))?;
    let pointer = &report.kernels[0].args[0].more["fields"][1];
    assert_eq!(pointer, &json!({"offset": 8, "size": 8, "count": 1, "type": "ptr addrspace(4)"}));
    let launch = Launch::new("k").value(11u32).shared(&[0u32]).laid_out_by(&report)?;
    assert_eq!(program.run(&launch.pointer((Memory::Arg(0), 8), (Memory::Shared(0), 0)))?.shared::<u32>(0), [11]);
    Ok(())
}

#[test]
fn aggregates_are_returned_and_kernels_are_called() -> Result<()> {
    let (mut program, report) = build(format!(
        "{HEADER}%pair = type {{ i8, [2 x i64] }}
         define internal fastcc %pair @first_class(i64 %x) noinline {{
           %pair = insertvalue %pair {{ i8 1, [2 x i64] [i64 2, i64 3] }}, i64 %x, 1, 1
           ret %pair %pair
         }}
         define internal void @in_memory(ptr sret(%pair) %result, i64 %x) noinline {{
           %pair = call %pair @first_class(i64 %x)
           store %pair %pair, ptr %result
           ret void
         }}
         define spir_kernel void @inner([1 x i64] %x, ptr addrspace(4) %out) {{
           %slot = alloca %pair
           %value = extractvalue [1 x i64] %x, 0
           call void @in_memory(ptr sret(%pair) %slot, i64 %value)
           %at = getelementptr %pair, ptr %slot, i64 0, i32 1
           %both = load <2 x i64>, ptr %at, align 8
           store <2 x i64> %both, ptr addrspace(4) %out
           ret void
         }}
         define spir_kernel void @outer(ptr addrspace(4) %out) {{
           call void @inner([1 x i64] [i64 40], ptr addrspace(4) %out)
           ret void
         }}"
    ))?;
    let inner = Launch::new("inner").value(9u64).buffer(&[0u64; 2]).laid_out_by(&report)?;
    assert_eq!(program.run(&inner)?.buffer::<u64>(1), [2, 9]);
    assert_eq!(program.run(&Launch::new("outer").buffer(&[0u64; 2]))?.buffer::<u64>(0), [2, 40]);
    Ok(())
}

#[test]
fn flat_parameters_become_buffers_when_the_pass_runs_alone() -> Result<()> {
    let module = format!("{HEADER}define spir_kernel void @k(ptr %out) {{\n store i32 7, ptr %out\n ret void\n}}");
    let spirv = xelower().spirv(module, &["--passes", "xe-kernel-abi"])?;
    assert_eq!(Programs::of_spirv(&spirv)?.run(&Launch::new("k").buffer(&[0u32]))?.buffer::<u32>(0), [7]);
    Ok(())
}

#[test]
fn the_report_describes_an_opencl_kernel() -> Result<()> {
    let source = "
        struct Options { char on; float3 tint; short steps[3]; };
        __attribute__((reqd_work_group_size(8, 4, 1), intel_reqd_sub_group_size(16)))
        kernel void paint(global int *out, constant int *table, local int *scratch, struct Options options,
                          read_only image2d_t image, sampler_t sampler) {
            volatile local char flag;
            volatile local long tile[4];
            flag = tile[*table] = options.on;
            *out = intel_sub_group_shuffle(*scratch, 1);
        }
        kernel void plain(float3 x) {}";
    let (_, report) = xelower()
        .spirv_and_report(clang(source, &["-cl-kernel-arg-info", "-cl-no-stdinc", "-include", "opencl-c.h"])?, &[])?;
    let paint = report.kernel("paint")?;
    let summary: Vec<_> = paint.args.iter().map(|arg| (arg.kind.as_str(), arg.size, arg.align)).collect();
    let handle = |kind| (kind, 8, 8);
    assert_eq!(
        summary,
        [handle("buffer"), handle("buffer"), handle("local"), ("value", 48, 16), handle("image"), handle("sampler")]
    );
    assert_eq!(paint.args[3].more["name"], "options");
    let fields = json!([
        {"offset": 0, "size": 1, "count": 1, "type": "i8"},
        {"offset": 16, "size": 16, "count": 1, "type": "<3 x float>"},
        {"offset": 32, "size": 2, "count": 3, "type": "i16"},
        // clang spells out the tail padding.
        {"offset": 38, "size": 1, "count": 10, "type": "i8"},
    ]);
    assert_eq!(paint.args[3].more["fields"], fields);
    assert_eq!((&paint.more["work_group_size"], &paint.more["sub_group_size"]), (&json!([8, 4, 1]), &json!(16)));
    // `tile` starts at 16, since IGC might raise its alignment that far.
    assert_eq!((paint.local_bytes, report.kernel("plain")?.local_bytes), (48, 0));
    assert_eq!(report.extensions, ["SPV_INTEL_subgroups"]);
    Ok(())
}

#[test]
fn the_report_marks_the_panic_status_buffer() -> Result<()> {
    let (_, report) = xelower().spirv_and_report(include_str!("cases/trap.ll"), &["--panic-status"])?;
    let marked: Vec<_> = report.kernels[0].args.iter().map(|arg| arg.more.contains_key("panic_status")).collect();
    assert_eq!(marked, [false, false, true]);
    Ok(())
}

#[test]
fn the_report_takes_any_valid_kernel() -> Result<()> {
    let module = "
        define spir_kernel void @k(ptr addrspace(1) %image, i64 %sampler, ptr byval([400000000 x { i8, i32 }]) %huge,
                                   <vscale x 4 x i32> %scalable) !kernel_arg_type !0 !reqd_work_group_size !0 {
          ret void
        }
        !0 = !{!\"image2d_t\", !\"sampler_t\", null}";
    let scratch = Scratch::new();
    let path = scratch.path("report.json");
    xelower().text(module, &["--passes", "igc-resolve-atomics", "--report", &path.to_string_lossy()])?;
    let report = Report::parse(std::fs::read(path)?)?;
    let kinds: Vec<_> = report.kernels[0].args.iter().map(|arg| arg.kind.as_str()).collect();
    assert_eq!(kinds, ["image", "sampler", "value", "value"]);
    assert_eq!(report.kernels[0].args[2].size, 3_200_000_000);
    assert!(!xelower().errors(module, &[])?.contains("internal error"));
    Ok(())
}

#[test]
fn the_example_front_end_writes_a_kernel_that_runs() -> Result<()> {
    let scratch = Scratch::new();
    let path = scratch.path("scale.spv");
    let cargo = Tool::new(env!("CARGO")).args(["run", "--quiet", "--example", "front_end", "--"]);
    let report = Report::parse(cargo.arg(&path).current_dir(env!("CARGO_MANIFEST_DIR")).run()?.stdout)?;
    let spirv = std::fs::read(path)?;
    ocloc(&spirv, "dg2")?.expect_kernels(&["scale"])?;
    let launch = Launch::new("scale").buffer(&[1.0f32, 2.0]).value([3.0f32, 0.0, 0.0, 0.0, 0.5]).global_size([2]);
    assert_eq!(Programs::of_spirv(&spirv)?.run(&launch.laid_out_by(&report)?)?.buffer::<f32>(0), [3.5, 6.5]);
    Ok(())
}
