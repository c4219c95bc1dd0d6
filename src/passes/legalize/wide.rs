//! Division and float conversions on integers of more than 64 bits become simpler operations of the same width.

use crate::{
    ir::{Builder, Module, Opcode, TypeKind, Value},
    rebuild::{
        arithmetic::{
            float,
            wide::{divide, from_float, to_float},
        },
        walk::rewrite_each,
    },
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    rewrite_each(module, expand);
}

fn expand(instruction: Value<'_>) -> Option<Value<'_>> {
    use Opcode::*;
    let is_wide = |value: Value<'_>| value.ty().int_bits().is_some_and(|bits| bits > 64);
    let is_float = |value: Value<'_>| matches!(value.ty().kind(), TypeKind::Half | TypeKind::Float | TypeKind::Double);
    let (opcode, operand) = (instruction.opcode()?, |index| instruction.operand(index));
    let builder = || Builder::before(instruction);
    Some(match opcode {
        UDiv | SDiv | URem | SRem if is_wide(instruction) => divide(&builder(), opcode, operand(0), operand(1)),
        UiToFp | SiToFp if is_wide(operand(0)) && is_float(instruction) => {
            // A `half` is exact in a `float`, or else infinite, so it is rounded only once.
            let (builder, ty) = (builder(), instruction.ty());
            let real = to_float(&builder, operand(0), opcode == SiToFp, 64, float::at_least_single(ty));
            builder.cast(FpTrunc, real, ty)
        }
        FpToUi | FpToSi if is_wide(instruction) && is_float(operand(0)) => {
            from_float(&builder(), operand(0), instruction.ty())
        }
        _ => return None,
    })
}
