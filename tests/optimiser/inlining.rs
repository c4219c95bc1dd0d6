//! What is inlined, what it costs, and what messages then say.

use std::fmt::Write;

use xelower_harness::{Launch, Result, Route, clang, rustc};

use crate::{KERNELS, plain_rust, xelower};

fn definitions(text: &str) -> usize {
    text.matches("\ndefine ").count()
}

#[test]
fn noinline_is_a_hint_in_host_code_and_an_order_in_opencl() -> Result<()> {
    let rust = "#![no_std]
        #[inline(never)] fn twice(x: u32) -> u32 { x.wrapping_mul(x) }
        #[no_mangle] pub extern \"C\" fn k_main(x: &mut u32) { *x = twice(*x) }";
    let rust = rustc(rust, &[])?;
    assert_eq!(definitions(&xelower().text(&rust, KERNELS)?), 1);
    assert_eq!(definitions(&xelower().text(&rust, &[KERNELS, &["-O0"]].concat())?), 2);

    let opencl = "static ATTRIBUTE int twice(int x) { return x * x; } kernel void k(global int *x) { *x = twice(*x); }";
    let lowered = |flags: &[&str]| xelower().text(clang(opencl, flags)?, &[]);
    assert_eq!(definitions(&lowered(&["-DATTRIBUTE=__attribute__((noinline))"])?), 2);
    assert_eq!(definitions(&lowered(&["-DATTRIBUTE=", "-O0"])?), 1);
    Ok(())
}

#[test]
fn a_wide_tree_of_calls_does_not_blow_up() -> Result<()> {
    let mut source = "fn f0(x: u32) -> u32 { x.wrapping_mul(x) ^ x >> 3 }".to_owned();
    for level in 1..=40 {
        write!(source, "fn f{level}(x: u32) -> u32 {{ f{0}(f{0}(x) ^ {level}) }}", level - 1)?;
    }
    source += "#[no_mangle] pub extern \"C\" fn k_main(x: &mut u32) { *x = f40(*x) }";
    let text = xelower().text(plain_rust(&source)?, KERNELS)?;
    assert!(text.lines().count() < 15_000 && text.contains("noinline"), "{} lines", text.lines().count());
    Ok(())
}

#[test]
fn messages_name_the_functions_that_were_inlined() -> Result<()> {
    let source = "
        extern \"C\" { fn missing(x: u32) -> u32; }
        fn inner(x: u32) -> u32 { unsafe { missing(x) } }
        fn outer(x: u32) -> u32 { inner(x) ^ 1 }
        #[no_mangle] pub extern \"C\" fn k_main(x: &mut u32) { *x = outer(*x) }";
    let module = plain_rust(source)?;
    let named = |flags: &[&str]| -> Result<Vec<String>> {
        let errors = xelower().errors(&module, &[KERNELS, flags].concat())?;
        let places = errors.lines().filter(|line| line.contains("-->") || line.contains("called by"));
        Ok(places.map(str::to_owned).collect())
    };
    assert_eq!(named(&["-O2"])?, named(&["-O0"])?);
    assert_eq!(named(&[])?.len(), 3);
    assert!(!xelower().text(&module, &[KERNELS, &["--import", "missing"]].concat())?.contains("!dbg"));
    Ok(())
}

#[test]
fn the_device_s_maths_stand_in_for_the_libm_crate_only_under_fast_math() -> Result<()> {
    // The bodies are wrong on purpose, to show which code ran.
    let source = "#![no_std] #![crate_name = \"libm\"]
        mod math {
            pub mod sinf { pub fn sinf(x: f32) -> f32 { x } }
            pub mod k_cosf { pub fn k_cosf(x: f32) -> f32 { x } }
        }
        #[no_mangle] pub extern \"C\" fn k_main(x: &mut [f32; 2]) { *x = [math::sinf::sinf(x[0]), math::k_cosf::k_cosf(x[1])] }";
    let module = rustc(source, &["-Copt-level=0"])?;
    for (level, sine) in [("--fast-math", 2f32.sin()), ("-O2", 2.0), ("-O0", 2.0)] {
        let mut program = xelower().program(&module, Route::Gpu("bmg"), &[KERNELS, &[level]].concat())?;
        let after = program.run(&Launch::new("k_main").buffer(&[2f32; 2]))?.buffer::<f32>(0);
        assert!((after[0] - sine).abs() < 1e-6 && after[1] == 2.0, "{level}: {after:?}");
    }
    Ok(())
}
