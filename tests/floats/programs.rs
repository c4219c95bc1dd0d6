//! Whole programs, against the same programs on the host.

use xelower_harness::{
    Launch, Result, Route, SIMULATED_DEVICES, Scratch, clang,
    differential::{Campaign, Language, Native, Shape, compile},
    generators::{DOUBLES, FLOATS},
};

use crate::xelower;

fn equals_native(source: &str) -> Result<()> {
    let (shape, input) = (Shape { work_items: 256, group_size: 64, words: 256 }, Vec::from_iter(0..256));
    let (native, launch): (_, Launch) = (Native::new()?, shape.launch("k", &input));
    for level in ["-O", "-Copt-level=0 -Cdebug-assertions=off"] {
        let folder = Scratch::new();
        let module = compile(Language::Rust, source, level, &folder)?;
        let expected = native.run(&folder, &["k"], shape, &input)?.remove(0).expect("a kernel that ends");
        // A NaN may have any payload and sign.
        let canonical =
            |words: &[u64]| Vec::from_iter(words.iter().map(|&it| (!f64::from_bits(it).is_nan()).then_some(it)));
        for route in SIMULATED_DEVICES.map(Route::Gpu).into_iter().chain([Route::Cpu]) {
            let words =
                xelower().program(&module, route, &["--kernel", "k", "--emulate-fp64"])?.run(&launch)?.buffer::<u64>(1);
            assert_eq!(canonical(&words), canonical(&expected), "{level} on {route}");
        }
    }
    Ok(())
}

#[test]
fn absorption_clamp_zero_and_division_are_as_on_the_host() -> Result<()> {
    equals_native(include_str!("kernels/strict_floats.rs"))
}

#[test]
fn a_division_is_not_cancelled() -> Result<()> {
    equals_native(include_str!("kernels/div_mul.rs"))
}

#[test]
fn random_expressions_are_as_on_the_host() -> Result<()> {
    // In module 1106, LLVM would drop the sign of a zero from the clamp of a widened `half`.
    for (generator, modules) in [(&FLOATS, 0..3), (&FLOATS, 1106..1107), (&DOUBLES, 1..2)] {
        let tally = Campaign::new(&xelower(), generator)?.run(modules, usize::MAX)?;
        assert!(tally.right > 0 && tally.right == tally.compared(), "{}: {tally}", generator.name);
    }
    Ok(())
}

/// IGC inlines its builtins before it matches, so they can be parts of a pattern too.
#[test]
fn patterns_made_of_opencl_builtins_are_shielded() -> Result<()> {
    const SOURCE: &str = "
        float specialised(int id, float fallback) __asm__(\"_Z20__spirv_SpecConstantif\");
        kernel void k(global const float *in, global float *out) {
            float tiny = in[0], nan = in[1], zero = in[2], minus_zero = in[3], infinity = in[4], five = in[5];
            out[0] = isgreater(1 + tiny, 1.0f);
            out[1] = fmax(fmin(nan, 1.0f), 0.0f);
            out[2] = convert_char(clamp(nan, -128.0f, 127.0f));
            out[3] = select(minus_zero, -minus_zero, isless(minus_zero, 0.0f));
            out[4] = select(-0.0f, five, isless(five, tiny));
            out[5] = specialised(1, 0.0f) - zero;
            out[6] = zero == 0 ? five : five + zero * infinity;
            out[7] = five / zero * zero == five;
            out[8] = sqrt(-five) * sqrt(-five) == -five;
            out[9] = mad(in[6], -1.0f, 0.0f);
        }";
    let input = [1e-12, f32::NAN, 0.0, -0.0, f32::INFINITY, 5.0, 0.0];
    let expected = [0.0, 1.0, -128.0, -0.0, -0.0, 0.0, 5.0, 0.0, 0.0, 0.0].map(f32::to_bits);
    for flags in [&["-O2"][..], &["-ffp-contract=fast"], &["-O1", "-Xclang", "-disable-llvm-passes"]] {
        let mut program = xelower().program(clang(SOURCE, flags)?, Route::Gpu("bmg"), &[])?;
        let after = program.run(&Launch::new("k").buffer(&input).buffer(&[7u32; 10]))?;
        assert_eq!(after.buffer::<u32>(1), expected, "{flags:?}");
    }
    Ok(())
}

/// xelower's optimiser shows that the operands are one value.
#[test]
fn a_number_divided_by_itself_can_be_nan() -> Result<()> {
    const SOURCE: &str = "
        kernel void k(global const float *in, global int *out) {
            size_t at = get_global_id(0);
            out[at] = isnan(in[at] / in[at]);
        }";
    let module = clang(SOURCE, &["-O1", "-Xclang", "-disable-llvm-passes", "-cl-fp32-correctly-rounded-divide-sqrt"])?;
    let launch = Launch::new("k").buffer(&[0.0, f32::INFINITY, 3.0]).buffer(&[7; 3]).global_size([3]);
    for route in Route::of_this_test() {
        assert_eq!(xelower().program(&module, route, &[])?.run(&launch)?.buffer::<i32>(1), [1, 1, 0], "on {route}");
    }
    Ok(())
}
