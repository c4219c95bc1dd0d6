//! Complex arithmetic, against the host's library.

use xelower_harness::{
    Result, Route, Scratch,
    differential::{Native, Shape},
};

use crate::{KERNELS, clang, xelower};

const OPERATORS: [&str; 2] = ["a * b", "a / b"];
const FUNCTIONS: [&str; 13] = [
    "abs(a)",
    "arg(a)",
    "exp(a)",
    "log(a)",
    "sqrt(a)",
    "pow(a, b)",
    "sin(a)",
    "cos(a)",
    "tan(a)",
    "sinh(a)",
    "cosh(a)",
    "tanh(a)",
    "conj(a)",
];
const FINITE: [f64; 8] = [0.0, -0.0, 1.0, -1.0, 0.6, -0.8, 2.75, -3.5];

/// Work-item `i` takes four numbers from `input[4 * i]` on, and leaves two there in `out`. All travel as doubles.
fn check(real: &str, expressions: &[&str], numbers: &[f64], tolerance: f64) -> Result<()> {
    let kernel = |(index, expression)| {
        format!(
            "extern \"C\" void k_{index}(const double *in, double *out) {{
                long i = 4 * global_id(0);
                std::complex<{real}> a(in[i], in[i + 1]), b(in[i + 2], in[i + 3]), c = {expression};
                out[i] = c.real(), out[i + 1] = c.imag();
            }}\n"
        )
    };
    let source = "#include <complex>\nextern \"C\" long global_id(unsigned) asm(\"_Z13get_global_idj\");\n".to_owned()
        + &expressions.iter().enumerate().map(kernel).collect::<String>();
    let folder = Scratch::new();
    let module = clang(&["-O1", "-fPIC", "-emit-llvm", "-", "-o", "-"]).stdin(source).run()?.stdout;
    clang(&["-x", "ir", "-fPIC", "-", "-o"]).arg(folder.path("kernel.o")).stdin(&module).run()?;

    let mut rng = xelower_harness::Rng::with_seed(3);
    let shape = Shape { work_items: 512, group_size: 32, words: 2048 };
    let input: Vec<_> = (0..shape.words).map(|_| numbers[rng.usize(..numbers.len())].to_bits()).collect();
    let names: Vec<_> = (0..expressions.len()).map(|index| format!("k_{index}")).collect();
    let native = Native::new()?.run(&folder, &Vec::from_iter(names.iter().map(String::as_str)), shape, &input)?;
    let mut program = xelower().program(&module, Route::Gpu("bmg"), KERNELS)?;
    for ((name, expression), native) in names.iter().zip(expressions).zip(native) {
        let floats = |words: &[u64]| -> Vec<[f64; 4]> { bytemuck::pod_collect_to_vec(words) };
        let ours = program.run(&shape.launch(name, &input))?.buffer::<[f64; 4]>(1);
        for ((given, ours), native) in floats(&input).iter().zip(ours).zip(floats(&native.expect("a result"))) {
            let is_pole = expression.starts_with("pow") && given[..2] == [0.0; 2];
            assert!(
                is_pole || agree(ours, native, tolerance),
                "{expression} in {real} of {given:?}: {ours:?}, not {native:?}"
            );
        }
    }
    Ok(())
}

/// A complex number is infinite if either part is, whatever the other.
fn agree([x, y, ..]: [f64; 4], [real, imaginary, ..]: [f64; 4], tolerance: f64) -> bool {
    match real.hypot(imaginary) {
        length if length.is_nan() => x.hypot(y).is_nan(),
        f64::INFINITY => x.hypot(y).is_infinite(),
        length => (x - real).hypot(y - imaginary) <= tolerance * length,
    }
}

#[test]
fn products_and_quotients_keep_infinities_and_do_not_overflow() -> Result<()> {
    for (real, huge, tolerance) in [("float", 1e30, 1e-6), ("double", 1e250, 1e-15)] {
        let edges = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN, huge, -huge];
        check(real, &OPERATORS, &[&FINITE[..6], &edges].concat(), tolerance)?;
    }
    Ok(())
}

#[test]
fn functions_agree_with_the_host() -> Result<()> {
    check("float", &FUNCTIONS, &FINITE, 2e-5)?;
    check("double", &FUNCTIONS[..6], &FINITE, 1e-13)
}
