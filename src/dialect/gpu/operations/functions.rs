//! The functions of the vendors' maths libraries.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, PI, SQRT_2};

use crate::{
    dialect::gpu::Call,
    ir::{Opcode, TypeKind},
    rebuild::term::Term,
};

/// The name of a function of libdevice or ocml as C has it for `double`.
fn plain_name<'c>(call: &'c Call<'_>) -> &'c str {
    let word = call.words().find(|word| !["nv", "ocml", "fast", "native"].contains(word)).expect("a name");
    word.strip_suffix('f').filter(|_| call.has("nv") && word != "erf").unwrap_or(word)
}

/// A function that C has too, with the same special cases.
pub fn standard<'a>(call: &Call<'a>) -> Term<'a> {
    let name = match plain_name(call) {
        "fmin" => "minnum",
        "fmax" => "maxnum",
        "nearbyint" => "rint",
        "scalbn" => "ldexp",
        other => other,
    };
    call[0].apply_giving(call.result, name, &call.arguments[1..])
}

/// Computes a function of a `half` or a `bfloat` in `float`.
pub fn in_single<'a>(value: Term<'a>, function: impl FnOnce(Term<'a>) -> Term<'a>) -> Term<'a> {
    if value.width() > 16 {
        return function(value);
    }
    function(value.cast(Opcode::FpExt, value.builder.context().float())).cast(Opcode::FpTrunc, value.ty())
}

/// The device's own exponential, logarithm or root, for which OpenCL promises no accuracy.
pub fn native<'a>(value: Term<'a>, name: &str) -> Term<'a> {
    match value.ty().kind() {
        TypeKind::Double => value.apply(name, &[]),
        _ => in_single(value, |value| value.opencl(&format!("native_{name}"), &[])),
    }
}

/// As [`native`], by the name of the call.
pub fn fast<'a>(call: &Call<'a>) -> Term<'a> {
    native(call[0], plain_name(call))
}

pub fn reciprocal_root(value: Term<'_>) -> Term<'_> {
    in_single(value, |value| value.opencl("rsqrt", &[]))
}

/// The sine and the cosine, of half turns if the name says `pi`.
pub fn sine_and_cosine<'a>(call: &Call<'a>) -> (Term<'a>, Term<'a>) {
    let suffix = if call.name.contains("pi") { "pi" } else { "" };
    ["sin", "cos"].map(|name| call[0].apply(&format!("{name}{suffix}"), &[])).into()
}

pub fn integer_power<'a>(call: &Call<'a>) -> Term<'a> {
    in_single(call[0], |base| base.opencl("pown", &[call[1].resize(32, true)]))
}

/// The length of the vector of the arguments, or its reciprocal. Scaling keeps the squares in range.
pub fn length<'a>(call: &Call<'a>, is_reciprocal: bool) -> Term<'a> {
    let parts = || call.arguments.iter().copied();
    let largest = parts().map(Term::abs).reduce(|all, it| all.apply("maxnum", &[it])).expect("an argument");
    let (_, exponent) = super::rounding::split(largest);
    let sum = parts().map(|it| it.scale(-exponent)).fold(largest.like(0.0), |sum, it| it.fma(it, sum));
    let root = sum.unless(largest.eq(f64::INFINITY), largest).apply("sqrt", &[]);
    if is_reciprocal { (root.like(1.0) / root).scale(-exponent) } else { root.scale(exponent) }
}

pub fn reciprocal_cube_root(value: Term<'_>) -> Term<'_> {
    value.like(1.0) / value.apply("cbrt", &[])
}

/// The probability that a normal variable is below `value`.
pub fn normal_distribution(value: Term<'_>) -> Term<'_> {
    // In the tail `erfc` magnifies the error of its argument, so that error is taken out again.
    const LOST_BY_DOUBLE: f64 = -4.833646656726457e-17;
    let factor = if value.width() == 64 { FRAC_1_SQRT_2 } else { f64::from(FRAC_1_SQRT_2 as f32) };
    let argument = -value * factor;
    let lost = (-value).fma(FRAC_1_SQRT_2 - factor + LOST_BY_DOUBLE, (-value).fma(factor, -argument));
    let rough = argument.apply("erfc", &[]) * 0.5;
    rough.unless(argument.gt(1.0) & argument.lt(30.0), rough.fma(argument * lost * -2.0, rough))
}

/// `exp(x * x) * erfc(x)`.
pub fn scaled_erfc(value: Term<'_>) -> Term<'_> {
    let square = value * value;
    let near = square.apply("exp", &[]) * value.apply("erfc", &[]);
    let near = near.unless(near.is_finite(), near.fma(value.fma(value, -square), near));
    // Where `erfc` would underflow, the asymptotic series is exact to the last bit.
    let step = value.like(-0.5) / square;
    let series = (0..8).rev().fold(value.like(1.0), |sum, term| (step * f64::from(2 * term + 1)).fma(sum, 1.0));
    near.unless(value.gt(if value.width() == 64 { 26.0 } else { 9.0 }), series * (FRAC_2_SQRT_PI / 2.0) / value)
}

pub fn inverse_erf(value: Term<'_>) -> Term<'_> {
    invert(value.abs(), value.like(1.0) - value.abs()).with_sign_of(value)
}

pub fn inverse_erfc(value: Term<'_>) -> Term<'_> {
    let erf = value.like(1.0) - value;
    invert(erf.abs(), value.unless(value.gt(1.0), value.like(2.0) - value)).with_sign_of(erf)
}

pub fn inverse_normal_distribution(probability: Term<'_>) -> Term<'_> {
    inverse_erfc(probability * 2.0).fma(-SQRT_2, 0.0)
}

/// The number from 0 up that has this `erf` and this `erfc`, of which the lesser is exact. Newton's method starts from
/// the first term of the series in the middle, and from Winitzki's approximation in the tail.
fn invert<'a>(erf: Term<'a>, erfc: Term<'a>) -> Term<'a> {
    const SHAPE: f64 = 0.147;
    let (is_tail, log_erfc) = (erfc.lt(0.5), erfc.apply("log", &[]));
    let log = log_erfc + (erf + 1.0).apply("log", &[]);
    let middle = log.fma(0.5, 2.0 / (PI * SHAPE));
    let in_tail = (middle.fma(middle, log * (-1.0 / SHAPE)).apply("sqrt", &[]) - middle).apply("sqrt", &[]);
    let start = (erf * FRAC_2_SQRT_PI.recip()).unless(is_tail, in_tail);
    let [root, _] = Term::repeat_until([start, erf.with(erf.builder.int(32, 4))], |[guess, steps]| {
        let near_zero = (erf - guess.apply("erf", &[])) * (guess * guess).apply("exp", &[]);
        let scaled = scaled_erfc(guess);
        let far_out = (scaled.apply("log", &[]) - guess.fma(guess, log_erfc)) * scaled;
        ([near_zero.unless(is_tail, far_out).fma(FRAC_2_SQRT_PI.recip(), guess), steps - 1], steps.eq(1))
    });
    root.unless(erfc.eq(0.0), f64::INFINITY).unless(erfc.lt(0.0), f64::NAN)
}

/// `1 / sqrt(x)` of a `float`, correctly rounded: one step of Newton's method, on an exact residue.
pub fn exact_reciprocal_root(value: Term<'_>) -> Term<'_> {
    let guess = value.like(1.0) / value.apply("sqrt", &[]);
    let root = value * guess;
    let residue = (-value.fma(guess, -root)).fma(guess, (-root).fma(guess, 1.0));
    let better = (guess * residue).fma(residue.fma(0.375, 0.5), guess);
    guess.unless(value.gt(0.0) & value.is_finite(), better)
}
