//! What cannot be translated is an error that names it.

use xelower_harness::{Result, cuda::FrontEnd};

use crate::xelower;

/// Compiles each body as a kernel of one file, without xelower's header, and expects each message.
fn expect(front_end: FrontEnd, flags: &[&str], declarations: &str, cases: &[(&str, &str)]) -> Result<()> {
    let kernel =
        |(number, (body, _))| format!("__attribute__((global)) void k{number}(int *p, float *f) {{ {body}; }}\n");
    let kernels: String = cases.iter().copied().enumerate().map(kernel).collect();
    let source = format!("#define DEVICE extern \"C\" __attribute__((device))\n{declarations}\n{kernels}");
    let errors = xelower().errors(front_end.compile_bare(&source, flags)?, &["--device", "bmg"])?;
    for (_, message) in cases {
        assert!(errors.contains(message), "no `{message}` in:\n{errors}");
    }
    assert_eq!(errors.matches("error: ").count(), cases.len(), "{errors}");
    assert!(errors.matches("help: ").count() >= cases.len(), "{errors}");
    Ok(())
}

#[test]
fn cuda() -> Result<()> {
    let declarations =
        "DEVICE float __nv_j0f(float), __nv_made_up(float), __nv_cosf(int); DEVICE int printf(const char *, ...);";
    let cases = [
        ("*f = __nv_j0f(*f)", "`__nv_j0f` is a Bessel function"),
        ("*f = __nv_made_up(*f)", "`__nv_made_up` has no translation"),
        ("*f = __nv_cosf(*p)", "`__nv_cosf` is called with the type `float (i32)`"),
        ("*p = __nvvm_read_ptx_sreg_clock()", "is a clock"),
        ("__nvvm_barrier_sync_cnt(1, 64)", "is a barrier for a part of a block"),
        ("__hmma_m16n16k16_ld_a(p, p, 16, 0)", "is an operation of the tensor cores"),
        (
            r#"asm("tex.1d.v4.f32.s32 {%0,_,_,_}, [t, {0}];" : "=f"(*f))"#,
            "`tex.1d.v4.f32.s32` is an operation on textures",
        ),
        (r#"asm("again: bra again;")"#, "`bra` is control flow"),
        (r#"asm("add.odd.u32 %0, 1, 2;" : "=r"(*p))"#, "`add.odd.u32` has no translation"),
        (r#"asm("add.u32 %0, 1;" : "=r"(*p))"#, "`add.u32 $0, 1` has no translation"),
        (r#"asm("mov.u32 %0, %%smid;" : "=r"(*p))"#, "`%smid` is a register that only NVIDIA's driver fills"),
        (r#"asm("mov.u32 %0, elsewhere;" : "=r"(*p))"#, "`elsewhere` is no operand or register"),
        (r#"asm("addc.u32 %0, 1, 2;" : "=r"(*p))"#, "reads a carry that no earlier instruction"),
        (r#"printf("%*d", 4, *p)"#, "a conversion that the device cannot print"),
    ];
    expect(FrontEnd::Cuda, &["-O2"], declarations, &cases)
}

#[test]
fn hip() -> Result<()> {
    let parting_loop = "for (int i = __builtin_amdgcn_workitem_id_x(); i < p[0]; i += 32) if (i / 32 == p[1]) __builtin_amdgcn_s_barrier();
        p[2] = __builtin_amdgcn_ballot_w32(true)";
    let cases = [
        (parting_loop, "lanes may pass the barrier in this loop on different trips"),
        ("*f = __ocml_made_up_f32(*f)", "`__ocml_made_up_f32` has no translation"),
        ("*p = __ockl_dm_alloc(4)", "is a use of the heap"),
        ("*p = __builtin_amdgcn_s_getreg(1)", "is a clock or a register of the hardware"),
        ("*p = __builtin_amdgcn_ds_swizzle(*p, 0xe000)", "in its modes that rotate or reverse bits"),
        ("*p = ((int *)__builtin_amdgcn_dispatch_ptr())[7]", "only the sizes of the launch can be read"),
    ];
    expect(
        FrontEnd::Hip,
        &["-O2"],
        "DEVICE float __ocml_made_up_f32(float); DEVICE long __ockl_dm_alloc(long);",
        &cases,
    )
}

#[test]
fn a_wave_of_64() -> Result<()> {
    let cases = [("p[__builtin_amdgcn_workitem_id_x()] = 1", "compile for a wave of 32")];
    expect(FrontEnd::Hip, &["-mwavefrontsize64"], "", &cases)?;
    expect(FrontEnd::Hip, &["--no-offload-arch=gfx1100", "--offload-arch=gfx90a"], "", &cases)
}
