//! SPIR-V as the command's output.

use xelower_harness::{Launch, Programs, Result, clang, ocloc, spirv_dis};

use crate::{KERNEL, assert_refused, reading, xelower};

const RAW_SPIRV: [&str; 6] = ["--passes", "", "--emit", "spv", "-o", "-"];

#[test]
fn the_version_is_1_4_unless_the_triple_names_one() -> Result<()> {
    for (triple, minor) in [("spirv64", 4), ("spir64-unknown-unknown", 4), ("spirv64v1.2-unknown-unknown", 2)] {
        let spirv = xelower().spirv(KERNEL.replace("spirv64", triple), &[])?;
        assert_eq!(spirv[4..8], [0, minor, 1, 0], "{triple}");
    }
    Ok(())
}

#[test]
fn a_module_for_another_target_is_refused() {
    for triple in ["x86_64-unknown-linux-gnu", "spirv32", ""] {
        assert_refused(reading(KERNEL.replace("spirv64", triple)).args(RAW_SPIRV), &[triple, "xe-retarget"]);
    }
}

#[test]
fn a_kernel_with_debug_info_runs() -> Result<()> {
    let source = "typedef struct { int a; } S; kernel void k(global S *p) { S s = *p; p->a = s.a + 1; }";
    for level in ["-O0", "-O2"] {
        let spirv = xelower().spirv(clang(source, &["-g", level])?, &["--portable"])?;
        assert_eq!(Programs::of_spirv(&spirv)?.run(&Launch::new("k").buffer(&[1i32]))?.buffer::<i32>(0), [2]);
    }
    Ok(())
}

#[test]
fn field_zero_of_a_struct_has_a_valid_index() -> Result<()> {
    let body = "%field = getelementptr {i32, i64}, ptr addrspace(1) %out, i64 1, i32 0
        store i32 42, ptr addrspace(1) %field";
    let spirv = xelower().spirv(KERNEL.replace("store i32 42, ptr addrspace(1) %out", body), &["--passes="])?;
    assert!(!spirv_dis(&spirv)?.contains("OpConstantNull"));
    let after = Programs::of_spirv(&spirv)?.run(&Launch::new("answer").buffer(&[0i32; 8]))?;
    assert_eq!(after.buffer::<i32>(0), [0, 0, 0, 0, 42, 0, 0, 0]);
    Ok(())
}

#[test]
fn an_extension_is_used_only_when_a_builtin_needs_it() -> Result<()> {
    let source = "int __attribute__((overloadable, convergent)) intel_sub_group_shuffle(int, uint);
        kernel void k(global int *p) { p[get_global_id(0)] = intel_sub_group_shuffle(p[get_global_id(0)], 1u); }";
    let spirv = xelower().spirv(clang(source, &[])?, &[])?;
    assert_eq!(spirv_dis(&spirv)?.matches("OpExtension \"SPV_INTEL_subgroups\"").count(), 1);
    ocloc(&spirv, "dg2")?.expect_kernels(&["k"])?;
    assert!(!spirv_dis(&xelower().spirv(KERNEL, &[])?)?.contains("OpExtension"));
    Ok(())
}

#[test]
fn what_the_pipeline_would_have_split_is_refused() {
    let module = KERNEL.replace("store i32 42,", "store <5 x i128> splat (i128 1),");
    assert_refused(reading(module).args(RAW_SPIRV), &["no type `<5 x i128>`", "in kernel `answer`"]);
}
