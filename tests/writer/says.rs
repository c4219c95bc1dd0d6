//! The SPIR-V says what the IR says: no less where it can, and never more.

use xelower_harness::{Igc, Launch, Ocloc, Program, Result, Route, clang, spirv_dis};

use crate::{assembly, kernel, run, xelower};

/// The operands of each decoration of this kind, in order.
fn decorations(assembly: &str, kind: &str) -> Vec<String> {
    let of_kind =
        |line: &str| Some(line.split_once("OpDecorate ")?.1.split_once(&format!(" {kind}"))?.1.trim().to_owned());
    assembly.lines().filter_map(of_kind).collect()
}

const THREE_FLOATS: &str = "%pb = getelementptr float, ptr addrspace(1) %out, i64 1
    %pc = getelementptr float, ptr addrspace(1) %out, i64 2
    %a = load float, ptr addrspace(1) %out
    %b = load float, ptr addrspace(1) %pb
    %c = load float, ptr addrspace(1) %pc";

#[test]
fn each_fast_math_flag_stands_alone() -> Result<()> {
    for (flags, expected) in [
        ("nnan", &["NotNaN"][..]),
        ("ninf", &["NotInf"]),
        ("nsz", &["NSZ"]),
        ("arcp", &["AllowRecip"]),
        ("reassoc afn contract", &[]),
        ("reassoc nsz arcp contract afn", &["NSZ|AllowRecip"]),
        ("fast", &["NotNaN|NotInf|NSZ|AllowRecip|Fast"]),
    ] {
        let body = format!("{THREE_FLOATS}\n%r = fmul {flags} float %a, %b\nstore float %r, ptr addrspace(1) %out");
        assert_eq!(decorations(&assembly(kernel(&body, ""), &["--passes="])?, "FPFastMathMode"), expected, "{flags}");
    }
    Ok(())
}

#[test]
fn contraction_is_where_the_ir_allows_it_and_only_there() -> Result<()> {
    // The product is 1 + 2^-11 + 2^-24, whose last bit a rounding loses.
    let (factor, rounded) = (1.0 + 2f32.powi(-12), 1.0 + 2f32.powi(-11));
    let (fused, apart) = (2f32.powi(-24).to_bits(), 0);
    let words = [factor, factor, rounded, factor].map(f32::to_bits);
    for (first, second, expected) in
        [("", "", [apart; 2]), ("contract", "", [fused, apart]), ("contract", "contract", [fused; 2])]
    {
        let body = format!(
            "{THREE_FLOATS}
            %pd = getelementptr float, ptr addrspace(1) %out, i64 3
            %d = load float, ptr addrspace(1) %pd
            %p = fmul {first} float %a, %b
            %r = fsub {first} float %p, %c
            %q = fmul {second} float %a, %d
            %s = fsub {second} float %q, %c
            store float %r, ptr addrspace(1) %out
            store float %s, ptr addrspace(1) %pb"
        );
        let module = kernel(&body, "");
        assert_eq!(assembly(&module, &[])?.contains("ContractionOff"), second.is_empty());
        assert_eq!(run(&module, Route::Gpu("dg2"), &[], &words)?[..2], expected, "`{first}` and `{second}`");
    }
    Ok(())
}

#[test]
fn accesses_keep_their_alignment_and_their_promises() -> Result<()> {
    let module = "target triple = \"spirv64\"
        define spir_kernel void @k(ptr addrspace(1) noalias align 16 %out, ptr addrspace(1) readonly %in) {
          %a = load volatile i32, ptr addrspace(1) %in, align 2
          %b = add nsw i32 %a, 1
          %c = mul nuw i32 %b, %a
          store i32 %c, ptr addrspace(1) %out, align 16, !nontemporal !{i32 1}
          ret void
        }";
    let text = assembly(module, &["--passes="])?;
    for expected in ["Volatile|Aligned 2", "Aligned|Nontemporal 16", "%out FuncParamAttr NoAlias", "%out Alignment 16"]
    {
        assert!(text.contains(expected), "{expected}: {text}");
    }
    assert_eq!(["NoWrite", "NoSignedWrap", "NoUnsignedWrap"].map(|it| text.matches(it).count()), [1; 3], "{text}");
    assert!(!assembly(module, &["--spirv-version", "1.2"])?.contains("Wrap"));
    Ok(())
}

#[test]
fn loop_hints_reach_igc() -> Result<()> {
    let instructions = |pragma: &str, control: &str| -> Result<u64> {
        let source = format!(
            "kernel void k(global int *p) {{ int x = p[0];
            #pragma {pragma}
            for (int i = 0; i < 24; i++) x = x * p[x & 63] + i;
            p[0] = x; }}"
        );
        let spirv = xelower()
            .spirv(clang(source, &["-O1", "-Xclang", "-disable-llvm-passes"])?, &["--passes", "xe-promote-slots"])?;
        assert!(spirv_dis(&spirv)?.lines().any(|line| line.contains("OpLoopMerge") && line.ends_with(control)));
        Ok(Ocloc::spirv(&spirv).build("dg2")?.instructions())
    };
    let [rolled, by_four, whole] = [
        instructions("nounroll", " DontUnroll")?,
        instructions("unroll 4", " PartialCount 4")?,
        instructions("unroll", " Unroll")?,
    ];
    assert!(rolled < by_four && by_four < whole, "{rolled} {by_four} {whole}");
    Ok(())
}

#[test]
fn a_driver_learns_the_sizes_and_the_arguments() -> Result<()> {
    let source = "__attribute__((reqd_work_group_size(32, 2, 1), intel_reqd_sub_group_size(16), vec_type_hint(float4)))
        kernel void k(global uint *restrict sums, global const ushort4 *terms, uint count) { sums[count] = terms->x; }";
    let spirv = xelower().spirv(clang(source, &["-cl-kernel-arg-info"])?, &[])?;
    assert!(spirv_dis(&spirv)?.contains("VecTypeHint 262149"));
    let build = Ocloc::spirv(&spirv).igc(Igc::New).options("-cl-kernel-arg-info").build("dg2")?;
    let info = std::fs::read_to_string(&build.dumps_ending_in(".zeinfo")?[0])?;
    let info = info.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        "[ 32, 2, 1 ]",
        "simd_size: 16",
        "name: terms",
        "'ushort4*;8'",
        "'uint;4'",
        "qualifiers: const",
        "qualifiers: restrict",
    ] {
        assert!(info.contains(expected), "{expected}: {info}");
    }
    Ok(())
}

#[test]
fn the_size_of_the_register_file_reaches_igc() -> Result<()> {
    for (mode, registers) in [(1, 128), (2, 256)] {
        let module = kernel("store i32 1, ptr addrspace(1) %out", "")
            .replace("%out) {", &format!("%out) !RegisterAllocMode !{{i32 {mode}}} {{"));
        let spirv = xelower().spirv(module, &["--device", "pvc"])?;
        Ocloc::spirv(&spirv).igc(Igc::Old).build("pvc")?.expect_kernels(&["k"])?;
        let build = Ocloc::spirv(&spirv).igc(Igc::New).build("pvc")?;
        let info = std::fs::read_to_string(&build.dumps_ending_in(".zeinfo")?[0])?;
        assert!(info.lines().any(|line| line.split_whitespace().eq(["grf_count:", &registers.to_string()])), "{info}");
    }
    Ok(())
}

#[test]
fn source_lines_are_kept() -> Result<()> {
    let spirv = xelower().spirv(clang("kernel void k(global int *p) {\n\n p[1] = p[0] + 1;\n}", &["-g"])?, &[])?;
    let text = spirv_dis(&spirv)?;
    assert!(
        text.contains("OpString \"<stdin>\"") && text.lines().any(|it| it.contains("OpLine") && it.contains(" 3 ")),
        "{text}"
    );
    [Igc::Old, Igc::New]
        .into_iter()
        .try_for_each(|igc| Ocloc::spirv(&spirv).igc(igc).build("dg2")?.expect_kernels(&["k"]))
}

#[test]
fn version_1_2_has_all_but_the_non_uniform_instructions() -> Result<()> {
    let source = "constant int table[2] = {5, 7};
        kernel void k(global int4 *p) { int4 a = p[0], b = p[1]; p[0] = (table[a.x] > 6 ? a : b) + 1; }";
    let spirv = xelower().spirv(clang(source, &[])?, &["--spirv-version", "1.2"])?;
    assert_eq!(spirv[4..8], [0, 2, 1, 0]);
    Ocloc::spirv(&spirv).igc(Igc::Old).build("dg2")?.expect_kernels(&["k"])?;
    let after = Program::build(&spirv)?.run(&Launch::new("k").buffer(&[1, 2, 3, 4, 0, 0, 0, 0]))?;
    assert_eq!(after.buffer::<i32>(0)[..4], [2, 3, 4, 5]);

    let shuffle = clang("kernel void k(global int *p) { *p = sub_group_shuffle(*p, 1); }", &["-cl-std=CL2.0"])?;
    let output = xelower().check(shuffle, &["--spirv-version", "1.2"])?;
    assert!(output.status.code() == Some(1) && output.stderr.contains("needs SPIR-V 1.3"), "{output}");
    Ok(())
}

#[test]
fn a_portable_module_has_no_decoration_of_intels() -> Result<()> {
    let variable =
        "@count = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 6147, i32 2, !\"count\"}, !{i32 6149, i32 1}}";
    let module = kernel("store i32 1, ptr addrspace(1) @count", variable);
    assert!(!assembly(&module, &["--portable", "--export", "count"])?.contains("INTEL"));
    assert!(xelower().check(&module, &["--portable", "--export", "count"])?.stderr.contains("find `count` by name"));
    Ok(())
}

#[test]
fn the_ids_are_read_from_variables_as_dpcpp_declares_them() -> Result<()> {
    let body = "%y = load i64, ptr addrspace(4) addrspacecast (ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInGlobalSize, i64 8) to ptr addrspace(4))
        %all = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId
        %x = extractelement <3 x i64> %all, i32 0
        %to = getelementptr i64, ptr addrspace(1) %out, i64 %x
        store i64 %y, ptr addrspace(1) %to";
    let variables = ["GlobalSize", "GlobalInvocationId"]
        .map(|it| format!("@__spirv_BuiltIn{it} = external addrspace(1) constant <3 x i64>\n"));
    let module = kernel(body, &variables.concat());
    Ocloc::spirv(&xelower().spirv(&module, &[])?).igc(Igc::Old).build("dg2")?.expect_kernels(&["k"])?;
    let after =
        xelower().program(&module, Route::Cpu, &[])?.run(&Launch::new("k").buffer(&[0u64; 2]).global_size([2, 5]))?;
    assert_eq!(after.buffer::<u64>(0), [5, 5]);
    Ok(())
}

#[test]
fn a_function_of_the_users_does_not_capture_a_builtin() -> Result<()> {
    let own = "define internal spir_func i32 @_Z3maxii(i32 %a, i32 %b) noinline {\n%r = add i32 %a, %b\nret i32 %r\n}";
    let body = "%a = load i32, ptr addrspace(1) %out
        %sum = call spir_func i32 @_Z3maxii(i32 %a, i32 10)
        %most = call i32 @llvm.smax.i32(i32 %sum, i32 %a)
        store i32 %most, ptr addrspace(1) %out";
    assert_eq!(run(kernel(body, own), Route::Cpu, &[], &[3])?, [13]);
    Ok(())
}

#[test]
fn a_cache_hint_reaches_an_igc_that_knows_them() -> Result<()> {
    // Uncached in the first level. The load needs a cast of the pointer that has the hint.
    let hints = "!{!{i32 6442, i32 0, i32 0}}";
    let body = format!(
        "%p = getelementptr i8, ptr addrspace(1) %out, i64 4, !spirv.Decorations {hints}
        %x = load i32, ptr addrspace(1) %p
        store i32 %x, ptr addrspace(1) %out"
    );
    let build = Ocloc::spirv(&xelower().spirv(kernel(&body, ""), &["--device", "bmg"])?).build("bmg")?;
    assert!(std::fs::read_to_string(&build.dumps_ending_in(".visaasm")?[0])?.contains("lsc_load.ugm.uc"));
    assert!(!assembly(kernel(&body, ""), &["--device", "dg2"])?.contains("INTEL"));
    Ok(())
}
