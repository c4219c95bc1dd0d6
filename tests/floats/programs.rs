//! Whole programs, against the same programs on the host.

use xelower_harness::{
    Launch, Result, Route, SIMULATED_DEVICES, Scratch,
    differential::{Campaign, Language, Native, Shape, compile},
    generators::{DOUBLES, FLOATS},
};

use crate::xelower;

fn equals_native(source: &str, devices: &[&str]) -> Result<()> {
    let (shape, input) = (Shape { work_items: 256, group_size: 64, words: 256 }, Vec::from_iter(0..256));
    let (native, launch): (_, Launch) = (Native::new()?, shape.launch("k", &input));
    for level in ["-O", "-Copt-level=0 -Cdebug-assertions=off"] {
        let folder = Scratch::new();
        let module = compile(Language::Rust, source, level, &folder)?;
        let expected = native.run(&folder, &["k"], shape, &input)?.remove(0).expect("a kernel that ends");
        // A NaN may have any payload and sign.
        let canonical =
            |words: &[u64]| Vec::from_iter(words.iter().map(|&it| (!f64::from_bits(it).is_nan()).then_some(it)));
        for route in devices.iter().copied().map(Route::Gpu).chain([Route::Cpu]) {
            let words = xelower().program(&module, route, &["--kernel", "k"])?.run(&launch)?.buffer::<u64>(1);
            assert_eq!(canonical(&words), canonical(&expected), "{level} on {route}");
        }
    }
    Ok(())
}

#[test]
fn absorption_clamp_zero_and_division_are_as_on_the_host() -> Result<()> {
    equals_native(include_str!("kernels/strict_floats.rs"), &SIMULATED_DEVICES)
}

#[test]
fn a_division_is_not_cancelled() -> Result<()> {
    equals_native(include_str!("kernels/div_mul.rs"), DOUBLES.devices)
}

#[test]
fn random_expressions_are_as_on_the_host() -> Result<()> {
    for (generator, modules) in [(&FLOATS, 0..3), (&DOUBLES, 1..2)] {
        let tally = Campaign::new(&xelower(), generator)?.run(modules, usize::MAX)?;
        assert!(tally.right > 0 && tally.right == tally.compared(), "{}: {tally}", generator.name);
    }
    Ok(())
}
