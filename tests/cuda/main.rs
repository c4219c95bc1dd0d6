//! CUDA and HIP. `scripts/corpus cuda` runs each suite on every way, and these are a sample.

mod refusals;

use xelower_harness::{
    Result, Xelower,
    cuda::{self, FrontEnd, Suite, Way, maths},
};

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

fn run(suite: &Suite, front_end: FrontEnd, level: &'static str, device: &'static str) -> Result<()> {
    suite.run(&xelower(), Way { front_end, level, device, flags: &[] }).map(drop)
}

#[test]
fn everyday_cuda_kernels_are_right() -> Result<()> {
    run(&cuda::BLOCKS, FrontEnd::Cuda, "-O2", "dg2")
}

#[test]
fn everyday_hip_kernels_are_right() -> Result<()> {
    run(&cuda::BLOCKS, FrontEnd::Hip, "-O0", "bmg")
}

#[test]
fn warps_are_right_in_cuda() -> Result<()> {
    run(&cuda::WARPS, FrontEnd::Cuda, "-O0", "bmg")
}

#[test]
fn warps_are_right_in_hip_for_spirv() -> Result<()> {
    run(&cuda::WARPS, FrontEnd::HipSpirv, "-O2", "dg2")
}

#[test]
fn inline_ptx_and_masks_across_branches_are_right() -> Result<()> {
    run(&cuda::NVVM, FrontEnd::Cuda, "-O2", "bmg")
}

#[test]
fn amd_builtins_are_right() -> Result<()> {
    run(&cuda::AMDGCN, FrontEnd::Hip, "-O2", "dg2")
}

/// `scripts/corpus cuda-maths` takes all of them.
#[test]
fn some_library_functions_agree_with_the_hosts() -> Result<()> {
    let mut functions = maths::functions()?;
    let sample = [
        "sinf",
        "nextafterf",
        "expm1",
        "fmaf_rd",
        "ddiv_ru",
        "fadd_rz",
        "double2uint_rd",
        "ull2float_ru",
        "normcdfinvf",
        "remquof",
        "byte_perm",
        "frexp_f64",
        "sqrt_rtp_f32",
        "rlen3_f32",
        "cvtrtn_f16_f32",
        "exp_2f16",
    ];
    functions.retain(|function| sample.contains(&function.name.splitn(4, '_').last().unwrap()));
    assert_eq!(functions.len(), sample.len());
    assert_eq!(maths::failures(&xelower(), &functions, "bmg")?, [""; 0]);
    Ok(())
}
