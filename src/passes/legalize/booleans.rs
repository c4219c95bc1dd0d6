//! SPIR-V's `bool` has logic, but no arithmetic, order, or size in memory. This does those on integers.

use crate::{
    ir::{Builder, FloatPredicate, IntPredicate, Module, Opcode, Value},
    rebuild::{
        instruction::rebuilt,
        memory::{Access, is_plain_access},
        walk::rewrite_each,
    },
    session::Session,
    target::legal::is_boolean,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    rewrite_each(module, expand);
}

fn expand<'ir>(instruction: Value<'ir>) -> Option<Value<'ir>> {
    use Opcode::*;
    let (opcode, ty) = (instruction.opcode()?, instruction.ty());
    if matches!(opcode, Phi | Call | Br | Select)
        || !instruction.operands().chain([instruction]).any(|it| is_boolean(it.ty()))
    {
        return None;
    }
    let (builder, first) = (&Builder::before(instruction), instruction.operand(0));
    let access = Access { builder, whole: instruction };
    let (byte, int) = (builder.context().int(8), builder.context().int(32));
    let extended = |value: Value<'ir>, signed| builder.resize(value, value.ty().with_scalar(int), signed);
    let with_extended = |from: usize, signed| {
        let operand =
            |(at, it): (usize, Value<'ir>)| if at >= from && is_boolean(it.ty()) { extended(it, signed) } else { it };
        rebuilt(builder, instruction, &instruction.operands().enumerate().map(operand).collect::<Vec<_>>(), ty)
    };
    let is_last_boolean = is_boolean(instruction.operand(instruction.operand_count() - 1).ty());
    Some(match opcode {
        Add | Sub => builder.xor(first, instruction.operand(1)),
        Mul => builder.and(first, instruction.operand(1)),
        // The only divisor is 1, and the only shift amount 0.
        UDiv | SDiv | Shl | LShr | AShr | BitCast => first,
        Trunc => lowest_bit(builder, first),
        URem | SRem => ty.zero(),
        ICmp if is_last_boolean => match instruction.int_predicate() {
            IntPredicate::Eq | IntPredicate::Ne => return None,
            // Extending the sign keeps both orders.
            _ => with_extended(0, true),
        },
        FCmp => match instruction.float_predicate() {
            FloatPredicate::False => ty.zero(),
            FloatPredicate::True => ty.constant(1),
            _ => return None,
        },
        UiToFp | SiToFp | IntToPtr | Gep | Alloca => with_extended(0, matches!(opcode, SiToFp | Gep)),
        ExtractElement | InsertElement if is_last_boolean => with_extended(instruction.operand_count() - 1, false),
        FpToUi | FpToSi | PtrToInt | PtrToAddr => {
            let opcode = if opcode == PtrToAddr { PtrToInt } else { opcode };
            lowest_bit(builder, builder.cast(opcode, first, ty.with_scalar(int)))
        }
        Load if is_plain_access(instruction) && ty.lanes().is_none() => lowest_bit(builder, access.load(byte, 0)),
        Store if is_plain_access(instruction) && first.ty().lanes().is_none() => {
            access.store(builder.resize(first, byte, false), 0)
        }
        Switch => {
            let cases: Vec<_> =
                instruction.switch_cases().into_iter().map(|(it, to)| (extended(it, false), to)).collect();
            builder.switch(extended(first, false), instruction.successors()[0], &cases)
        }
        _ => return None,
    })
}

/// SPIR-V has no conversion to `bool`.
fn lowest_bit<'ir>(builder: &Builder<'ir>, value: Value<'ir>) -> Value<'ir> {
    builder.is_not_zero(builder.and(value, value.ty().constant(1)))
}
