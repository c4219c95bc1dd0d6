//! Minima, classes, and the parts of floats.

use super::rounding::split;
pub use crate::dialect::gpu::call::saturate;
use crate::{
    dialect::gpu::Call,
    ir::{Opcode, TypeKind},
    rebuild::term::Term,
};

/// A NaN loses, unless the name says `nan`. With `xorsign`, magnitudes are compared and the signs multiplied.
pub fn extremum<'a>(call: &Call<'a>, is_minimum: bool) -> Term<'a> {
    let function = match (is_minimum, call.has("nan") || call.has("NaN")) {
        (true, false) => "minimumnum",
        (true, true) => "minimum",
        (false, false) => "maximumnum",
        (false, true) => "maximum",
    };
    if !call.has("xorsign") {
        return call[0].apply(function, &[call[1]]);
    }
    call[0]
        .abs()
        .apply(function, &[call[1].abs()])
        .with_sign_of((call[0].bits() ^ call[1].bits()).reinterpret(call[0].ty()))
}

/// With a NaN among them, the least of the others.
pub fn median<'a>(call: &Call<'a>) -> Term<'a> {
    let (lesser, greater) = (call[0].apply("minnum", &[call[1]]), call[0].apply("maxnum", &[call[1]]));
    let median = lesser.apply("maxnum", &[greater.apply("minnum", &[call[2]])]);
    median.unless(call[0].is_nan() | call[1].is_nan() | call[2].is_nan(), lesser.apply("minnum", &[call[2]]))
}

/// Whether the value is in one of `classes`, which have the bits of `llvm.is.fpclass`.
pub fn is_in_class<'a>(value: Term<'a>, classes: Term<'a>) -> Term<'a> {
    let test = |classes| value.apply_giving(value.builder.context().int(1), "is.fpclass", &[classes]);
    if classes.value.as_unsigned().is_some() {
        return test(classes);
    }
    (0..10).map(|bit| test(classes.like(1 << bit)) & classes.bit(bit)).reduce(|any, it| any | it).expect("a class")
}

/// The device's own division, which may be 2.5 units in the last place off.
pub fn rough_quotient<'a>(dividend: Term<'a>, divisor: Term<'a>) -> Term<'a> {
    dividend.with((dividend / divisor).value.allowing_error(2.5))
}

/// As C's `frexp`.
pub fn fraction_and_exponent(value: Term<'_>) -> (Term<'_>, Term<'_>) {
    let ((fraction, exponent), is_special) = (split(value), value.eq(0.0) | !value.is_finite());
    ((fraction * 0.5).unless(is_special, value), (exponent + 1).unless(is_special, 0))
}

/// As C's `modf`.
pub fn fraction_and_whole(value: Term<'_>) -> (Term<'_>, Term<'_>) {
    let whole = value.apply("trunc", &[]);
    ((value - whole).unless(value.eq(whole), 0.0).with_sign_of(value), whole)
}

/// Gives the first of two results, and stores the second where the last argument points.
pub fn storing_second<'a>(call: &Call<'a>, (first, second): (Term<'a>, Term<'a>)) -> Term<'a> {
    call.builder.store(second.value, call[call.arguments.len() - 1].value);
    first
}

/// OpenCL's takes a private pointer, which a flat module cannot name. `xe-legalize-library` supplies C's.
pub fn remainder_and_quotient<'a>(call: &Call<'a>) -> Term<'a> {
    let name = if call.result.kind() == TypeKind::Double { "remquo" } else { "remquof" };
    call.term(call.builder.call_builtin(name, call.result, &[call[0].value, call[1].value, call[2].value], &[]))
}

/// What is left above the next lower whole number. It stays below 1.
pub fn above_floor(value: Term<'_>) -> Term<'_> {
    let (rest, below_one) = (value - value.apply("floor", &[]), (value.like(1.0).bits() - 1).reinterpret(value.ty()));
    rest.unless(rest.gt(below_one), below_one)
}

/// The products of two pairs of `half`, added to a `float`.
pub fn dot<'a>(call: &Call<'a>) -> Term<'a> {
    let lane = |index: usize, lane| call[index].member(lane).cast(Opcode::FpExt, call.result);
    let sum = lane(0, 0).fma(lane(1, 0), lane(0, 1).fma(lane(1, 1), call[2]));
    sum.unless(call[3], saturate(sum))
}
