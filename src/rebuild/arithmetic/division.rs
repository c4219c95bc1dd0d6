//! Correctly rounded division and square root of `float`, from approximate ones and fused multiply-adds.
//!
//! A fused multiply-add gives the exact remainder of a guess, and the remainder corrects the guess. Neither routine
//! depends on the last bits of its first guess: an error of 8 units in the last place does no harm.

use std::cell::OnceCell;

use super::{apply, float::bits_of};
use crate::ir::{Builder, CallingConvention, FloatPredicate, Function, IntPredicate, Module, Opcode, Slot, Value};

/// The errors that OpenCL allows, in units in the last place.
pub const DIVISION_ERROR: f64 = 2.5;
pub const ROOT_ERROR: f64 = 3.0;

const FRACTION_BITS: u32 = 23;
/// The bits of the least normal number, which are also the hidden bit of every other.
const NORMAL: u32 = 1 << FRACTION_BITS;
const ONE: u32 = 1f32.to_bits();
const INFINITY: u32 = f32::INFINITY.to_bits();
const SIGN: u32 = 1 << 31;

/// Builds divisions, which share one routine for their rare cases.
#[derive(Default)]
pub struct Divider<'ir> {
    rare_cases: OnceCell<Function<'ir>>,
}

impl<'ir> Divider<'ir> {
    pub fn divide(&self, builder: &Builder<'ir>, dividend: Value<'ir>, divisor: Value<'ir>) -> Value<'ir> {
        if dividend.is_constant() && divisor.is_constant() {
            return builder.binary(Opcode::FDiv, dividend, divisor);
        }
        let is_power_of_two =
            |number: f64| (number as f32).is_normal() && (number as f32).to_bits().is_multiple_of(NORMAL);
        if let Some(factor) = divisor.as_float().filter(|&it| is_power_of_two(it) && is_power_of_two(it.recip())) {
            return builder.binary(Opcode::FMul, dividend, power(builder, factor.recip(), 0));
        }
        let reciprocal = reciprocal(builder, divisor);
        let quotient = quotient(builder, dividend, divisor, reciprocal);
        // The dividend must not be so small that a remainder underflows, and the reciprocal and the quotient must be
        // normal. If any of them is too small, so is this product; and whatever overflows makes it a NaN.
        let magnitude = |value| apply(builder, "fabs", &[value]);
        let least = apply(builder, "minnum", &[magnitude(dividend), magnitude(reciprocal)]);
        let measure = builder.binary(Opcode::FMul, magnitude(quotient), least);
        let is_rare = builder.float_compare(FloatPredicate::Ule, measure, power(builder, 1.0, -74));
        let routine = *self.rare_cases.get_or_init(|| define_rare_cases(builder.module()));
        builder.if_else(is_rare, || vec![builder.call(routine, &[dividend, divisor])], || vec![quotient])[0]
    }
}

/// `factor` times two to the power of `exponent`.
fn power<'ir>(builder: &Builder<'ir>, factor: f64, exponent: i32) -> Value<'ir> {
    builder.context().float().float_constant(factor * 2f64.powi(exponent))
}

/// `minuend - left * right`, rounded once.
fn remainder<'ir>(builder: &Builder<'ir>, minuend: Value<'ir>, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
    apply(builder, "fma", &[builder.float_negate(left), right, minuend])
}

fn rough_reciprocal<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    builder.binary(Opcode::FDiv, power(builder, 1.0, 0), value).allowing_error(DIVISION_ERROR)
}

/// A reciprocal that is good enough for [`quotient`].
///
/// It has to be correctly rounded only if the divisor is just below a power of two. Those reciprocals lie just above
/// a number or a midpoint, and Newton's step always falls short, so a small push upwards makes them right.
fn reciprocal<'ir>(builder: &Builder<'ir>, divisor: Value<'ir>) -> Value<'ir> {
    let guess = rough_reciprocal(builder, divisor);
    if guess.is_constant() {
        return guess;
    }
    let error = remainder(builder, power(builder, 1.0, 0), divisor, guess);
    apply(builder, "fma", &[guess, builder.binary(Opcode::FAdd, error, power(builder, 1.0, -38)), guess])
}

/// The first correction gives one of the two nearest numbers, and the second the nearest, by Markstein's theorem.
fn quotient<'ir>(
    builder: &Builder<'ir>,
    dividend: Value<'ir>,
    divisor: Value<'ir>,
    reciprocal: Value<'ir>,
) -> Value<'ir> {
    let correct = |guess| apply(builder, "fma", &[remainder(builder, dividend, divisor, guess), reciprocal, guess]);
    correct(correct(builder.binary(Opcode::FMul, dividend, reciprocal)))
}

/// Defines a division that is right for all operands, at four times the cost.
fn define_rare_cases(module: Module<'_>) -> Function<'_> {
    let float = module.context().float();
    let function = module.add_function("xelower.divide", float.function(&[float, float]));
    function.set_convention(CallingConvention::SPIR_FUNC);
    function.make_internal();
    function.add_attribute(Slot::Function, "nounwind");
    function.add_attribute(Slot::Function, "alwaysinline");

    let builder = &Builder::at_end(function.append_block("entry"));
    let int = |value: u32| builder.int(32, value);
    let (dividend, divisor) = (function.parameter(0), function.parameter(1));
    let [upper, lower] = [dividend, divisor].map(|value| builder.and(bits_of(builder, value), int(!SIGN)));
    let is_regular = |magnitude| builder.compare(IntPredicate::Ult, builder.sub(magnitude, int(1)), int(INFINITY - 1));
    let has_regular_divisor = is_regular(lower);
    let regular = || {
        let sign = builder.and(builder.xor(bits_of(builder, dividend), bits_of(builder, divisor)), int(SIGN));
        vec![builder.reinterpret(builder.or(divide_magnitudes(builder, upper, lower), sign), float)]
    };
    // Beside a zero, an infinity or a NaN, only the sign of a regular number matters.
    let special = || {
        // IGC would cancel a real reciprocal in `x / x`. Those of zero and infinity only have the other's exponent.
        let is_number = builder.compare(IntPredicate::Ule, lower, int(INFINITY));
        let swaps = builder.and(is_number, builder.not(has_regular_divisor));
        let factor = builder.xor(bits_of(builder, divisor), builder.select(swaps, int(INFINITY), int(0)));
        let factor = builder.reinterpret(factor, float);
        vec![builder.binary(Opcode::FMul, dividend, factor)]
    };
    builder.ret(Some(builder.if_else(builder.and(is_regular(upper), has_regular_divisor), regular, special)[0]));
    function
}

/// Divides the bits of two positive, finite numbers: their fractions as floats, and their exponents as integers.
fn divide_magnitudes<'ir>(builder: &Builder<'ir>, dividend: Value<'ir>, divisor: Value<'ir>) -> Value<'ir> {
    let (float, int) = (builder.context().float(), |value: i64| builder.int(32, value));
    let exponent_of = |bits| builder.binary(Opcode::AShr, bits, int(FRACTION_BITS.into()));
    let fraction_of = |bits, above: u32| builder.or(builder.and(bits, int((NORMAL - 1).into())), int(above.into()));
    // A denormal number becomes a normal one, with a negative exponent field.
    let [upper, lower] = [dividend, divisor].map(|bits| {
        let converted = bits_of(builder, builder.cast(Opcode::SiToFp, bits, float));
        let is_denormal = builder.compare(IntPredicate::Ult, bits, int(NORMAL.into()));
        builder.select(is_denormal, builder.sub(converted, int(149 << FRACTION_BITS)), bits)
    });
    let [dividend, divisor] = [upper, lower].map(|bits| builder.reinterpret(fraction_of(bits, ONE), float));
    let quotient = quotient(builder, dividend, divisor, reciprocal(builder, divisor));
    let bits = bits_of(builder, quotient);
    let exponent = builder.add(exponent_of(bits), builder.sub(exponent_of(upper), exponent_of(lower)));

    // A denormal result is rounded again. Two more bits say on which side the exact quotient is, to settle a tie.
    let clamp = |value, least, most| apply(builder, "smin", &[apply(builder, "smax", &[value, int(least)]), int(most)]);
    let side = clamp(bits_of(builder, remainder(builder, dividend, divisor, quotient)), -1, 1);
    let digits = builder.add(builder.shl(fraction_of(bits, NORMAL), int(2)), side);
    let dropped = clamp(builder.sub(int(3), exponent), 2, 28);
    let below_half = builder.lshr(int(i32::MAX.into()), builder.sub(int(32), dropped));
    let is_odd = builder.and(builder.lshr(digits, dropped), int(1));
    let rounded = builder.lshr(builder.add(builder.add(digits, below_half), is_odd), dropped);
    // The hidden bit adds one to the exponent.
    let field = builder.shl(builder.sub(clamp(exponent, 1, 255), int(1)), int(FRACTION_BITS.into()));
    apply(builder, "umin", &[builder.add(field, rounded), int(INFINITY.into())])
}

pub fn square_root<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    // The remainders of a small number would underflow.
    let is_large = builder.float_compare(FloatPredicate::Ogt, value, power(builder, 1.0, -64));
    let scale = |value, exponent| {
        let factor = builder.select(is_large, power(builder, 1.0, 0), power(builder, 1.0, exponent));
        builder.binary(Opcode::FMul, value, factor)
    };
    let square = scale(value, 96);
    let guess = apply(builder, "sqrt", &[square]).allowing_error(ROOT_ERROR);
    // Newton's step, aimed a little low, gives the nearest number or the one below it. Tuckerman's test tells which.
    let error = apply(builder, "fma", &[square, power(builder, -1.0, -34), remainder(builder, square, guess, guess)]);
    let slope = rough_reciprocal(builder, builder.binary(Opcode::FAdd, guess, guess));
    let low = apply(builder, "fma", &[error, slope, guess]);
    let high = builder.reinterpret(builder.add(bits_of(builder, low), builder.int(32, 1)), low.ty());
    let excess = remainder(builder, square, low, high);
    let nearest = builder.select(builder.float_compare(FloatPredicate::Ogt, excess, low.ty().zero()), high, low);
    // For a zero, an infinity, a NaN and a negative number the step gives a NaN, and the guess is right.
    scale(builder.select(builder.float_compare(FloatPredicate::Uno, low, low), guess, nearest), -48)
}
