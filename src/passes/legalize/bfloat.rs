//! Computes `bfloat` operations in `float`, which has the same exponent and 16 more bits of fraction.
//! What is left of the type only moves, and travels as `i16`.

use crate::{
    ir::{Builder, FloatPredicate, IntPredicate, Module, Opcode, TypeKind, Value},
    rebuild::{
        arithmetic::{float::bits_of, opencl, wide, width},
        instruction::rebuilt,
        walk::rewrite_each,
    },
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    rewrite_each(module, expand);
}

fn expand(instruction: Value<'_>) -> Option<Value<'_>> {
    use Opcode::*;
    let opcode = instruction.opcode()?;
    let computes =
        opcode.is_float_binary() || matches!(opcode, FNeg | FCmp | FpExt | FpTrunc | UiToFp | SiToFp | FpToUi | FpToSi);
    if !computes || !(is_bfloat(instruction) || is_bfloat(instruction.operand(0))) {
        return None;
    }
    let (builder, first) = (&Builder::before(instruction), instruction.operand(0));
    let single = builder.context().float();
    let widened = || instruction.operands().map(|operand| widen(builder, operand)).collect::<Vec<_>>();
    let result = match opcode {
        FNeg => {
            return Some(
                builder.reinterpret(builder.xor(bits_of(builder, first), builder.int(16, 0x8000)), first.ty()),
            );
        }
        FCmp | FpToUi | FpToSi => return Some(rebuilt(builder, instruction, &widened(), instruction.ty())),
        FpExt => return Some(builder.cast(opcode, widened()[0], instruction.ty())),
        FpTrunc => round_to_odd(builder, first),
        UiToFp | SiToFp if width(first) <= 24 => builder.cast(opcode, first, single),
        UiToFp | SiToFp => wide::to_float(builder, first, opcode == SiToFp, 24, single),
        FRem => opencl::call(builder, "fmod", single, &widened()),
        _ => rebuilt(builder, instruction, &widened(), single),
    };
    Some(builder.reinterpret(narrow(builder, result), instruction.ty()))
}

fn is_bfloat(value: Value<'_>) -> bool {
    value.ty().kind() == TypeKind::BFloat
}

fn widen<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    let bits = builder.resize(bits_of(builder, value), builder.context().int(32), false);
    builder.reinterpret(builder.shl(bits, builder.int(32, 16)), builder.context().float())
}

/// The bits of the nearest `bfloat`, with ties to even.
fn narrow<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    let (bits, int) = (bits_of(builder, value), |value| builder.int(32, value));
    let is_odd = builder.and(builder.lshr(bits, int(16)), int(1));
    let rounded = builder.add(builder.add(bits, int(0x7fff)), is_odd);
    let is_nan = builder.float_compare(FloatPredicate::Uno, value, value);
    let result = builder.select(is_nan, builder.or(bits, int(0x40_0000)), rounded);
    builder.resize(builder.lshr(result, int(16)), builder.context().int(16), false)
}

/// Narrows to `float` so that a second rounding gives what a single one would: an inexact result is odd.
fn round_to_odd<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    let single = builder.context().float();
    if value.ty() == single {
        return value;
    }
    let nearest = builder.cast(Opcode::FpTrunc, value, single);
    let back = builder.cast(Opcode::FpExt, nearest, value.ty());
    let as_bit = |condition| builder.resize(condition, builder.context().int(32), false);
    let grew = builder.compare(IntPredicate::Ugt, bits_of(builder, back), bits_of(builder, value));
    let inexact = builder.float_compare(FloatPredicate::One, back, value);
    let towards_zero = builder.sub(bits_of(builder, nearest), as_bit(builder.and(inexact, grew)));
    builder.reinterpret(builder.or(towards_zero, as_bit(inexact)), single)
}
