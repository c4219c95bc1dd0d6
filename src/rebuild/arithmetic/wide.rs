//! Division and float conversions on integers of more than 64 bits, as simpler operations of the same width.

use super::{bits, float, width};
use crate::ir::{Builder, IntPredicate, Opcode, Type, Value};

fn negated_if<'ir>(builder: &Builder<'ir>, condition: Value<'ir>, value: Value<'ir>) -> Value<'ir> {
    builder.select(condition, builder.negate(value), value)
}

pub fn divide<'ir>(builder: &Builder<'ir>, opcode: Opcode, dividend: Value<'ir>, divisor: Value<'ir>) -> Value<'ir> {
    let wanted = usize::from(matches!(opcode, Opcode::URem | Opcode::SRem));
    if matches!(opcode, Opcode::UDiv | Opcode::URem) {
        return divide_unsigned(builder, dividend, divisor)[wanted];
    }
    let [left, right] = [dividend, divisor].map(|value| bits::is_negative(builder, value));
    let result = divide_unsigned(builder, negated_if(builder, left, dividend), negated_if(builder, right, divisor));
    negated_if(builder, if opcode == Opcode::SDiv { builder.xor(left, right) } else { left }, result[wanted])
}

/// The quotient and the remainder: from the machine if both numbers fit a word, else bit by bit.
fn divide_unsigned<'ir>(builder: &Builder<'ir>, dividend: Value<'ir>, divisor: Value<'ir>) -> Vec<Value<'ir>> {
    let (ty, word) = (dividend.ty(), builder.context().int(64));
    let in_words = || {
        let [dividend, divisor] = [dividend, divisor].map(|value| builder.resize(value, word, false));
        let quotient = builder.binary(Opcode::UDiv, dividend, divisor);
        let remainder = builder.sub(dividend, builder.mul(quotient, divisor));
        vec![builder.resize(quotient, ty, false), builder.resize(remainder, ty, false)]
    };
    let by_bits = || {
        // The divisor starts with its top bit under the dividend's, and moves down.
        let [above_dividend, above_divisor] = [dividend, divisor].map(|value| bits::leading_zeros(builder, value));
        let is_smaller = builder.compare(IntPredicate::Ult, above_divisor, above_dividend);
        let steps = builder.select(is_smaller, builder.int(32, 0), builder.sub(above_divisor, above_dividend));
        let start = builder.shl(divisor, builder.resize(steps, ty, false));
        let state = builder.repeat_until(&[ty.zero(), dividend, start, steps], |state| {
            let &[quotient, remainder, subtrahend, steps] = state else { unreachable!("the state has four values") };
            let fits = builder.compare(IntPredicate::Uge, remainder, subtrahend);
            let next = vec![
                builder.or(builder.shl(quotient, ty.constant(1)), builder.resize(fits, ty, false)),
                builder.select(fits, builder.sub(remainder, subtrahend), remainder),
                builder.lshr(subtrahend, ty.constant(1)),
                builder.sub(steps, builder.int(32, 1)),
            ];
            (next, builder.is_zero(steps))
        });
        state[..2].to_vec()
    };
    builder.if_else(builder.is_zero(builder.lshr(builder.or(dividend, divisor), ty.constant(64))), in_words, by_bits)
}

/// Converts the top `kept` bits of an integer that has at least as many, and scales them. The lowest of them is
/// set if any below it is, so that a rounding to fewer bits comes out as if all were there.
pub fn to_float<'ir>(builder: &Builder<'ir>, value: Value<'ir>, signed: bool, kept: u32, to: Type<'ir>) -> Value<'ir> {
    let (ty, word) = (value.ty(), builder.context().int(64));
    let is_negative = signed.then(|| bits::is_negative(builder, value));
    let magnitude = is_negative.map_or(value, |is_negative| negated_if(builder, is_negative, value));
    let excess = builder.sub(builder.int(32, width(value) - kept), bits::leading_zeros(builder, magnitude));
    let dropped = builder.select(bits::is_negative(builder, excess), builder.int(32, 0), excess);
    let shift = builder.resize(dropped, ty, false);
    let top = builder.lshr(magnitude, shift);
    let inexact = builder.compare(IntPredicate::Ne, builder.shl(top, shift), magnitude);
    let top = builder.or(builder.resize(top, word, false), builder.resize(inexact, word, false));
    let real = float::scale(builder, builder.cast(Opcode::UiToFp, top, to), dropped);
    is_negative.map_or(real, |is_negative| builder.select(is_negative, builder.float_negate(real), real))
}

pub fn from_float<'ir>(builder: &Builder<'ir>, real: Value<'ir>, to: Type<'ir>) -> Value<'ir> {
    let real = builder.cast(Opcode::FpExt, real, float::at_least_single(real.ty()));
    let (format, pattern) = (float::Format::of(real.ty()), float::bits_of(builder, real));
    let (ty, small) = (pattern.ty(), builder.context().int(32));
    let magnitude = builder.and(pattern, ty.constant(format.sign() - 1));
    let exponent = builder.resize(builder.lshr(magnitude, ty.constant(format.fraction_bits)), small, false);
    let one = 1i128 << format.fraction_bits;
    let significand = builder.or(builder.and(pattern, ty.constant(one - 1)), ty.constant(one));

    // The value is `significand << up`, or `significand >> down`. One of the two amounts is zero.
    let scale = builder.sub(exponent, small.constant(format.bias() + format.fraction_bits));
    let clamped = |amount, most: u32| {
        let amount = builder.call_intrinsic("llvm.smax", &[small], &[amount, small.zero()]);
        builder.call_intrinsic("llvm.smin", &[small], &[amount, small.constant(most)])
    };
    let down = builder.resize(clamped(builder.negate(scale), format.bits - 1), ty, false);
    let whole = builder.resize(builder.lshr(significand, down), to, false);
    let up = builder.resize(clamped(scale, width(whole) - 1), to, false);
    negated_if(builder, bits::is_negative(builder, pattern), builder.shl(whole, up))
}
