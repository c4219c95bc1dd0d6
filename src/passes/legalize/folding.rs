//! Folds operations on constants. The back end folds them itself, and then writes invalid SPIR-V for some users
//! of the result.

use crate::ir::{Builder, Opcode, Value};

pub fn fold(instruction: Value<'_>) -> Option<Value<'_>> {
    let (opcode, ty) = (instruction.opcode()?, instruction.ty());
    let on_numbers = || instruction.operands().all(|operand| operand.constant_words().is_some());
    let operand = |index| instruction.operand(index);
    match opcode {
        Opcode::ExtractElement | Opcode::InsertElement => is_past_the_end(instruction).then(|| ty.poison()),
        _ if opcode.is_integer_binary() && on_numbers() => {
            Some(Builder::before(instruction).binary(opcode, operand(0), operand(1)))
        }
        _ if opcode.is_cast() && !ty.is_pointer() && on_numbers() => {
            Some(Builder::before(instruction).cast(opcode, operand(0), ty))
        }
        _ => None,
    }
}

/// Such a lane is poison in LLVM, and makes the whole module invalid in SPIR-V.
fn is_past_the_end(access: Value<'_>) -> bool {
    let lane = access.operand(access.operand_count() - 1);
    let count = access.operand(0).ty().lanes().map(u64::from);
    lane.is_undefined() || lane.as_unsigned().zip(count).is_some_and(|(lane, count)| lane >= count)
}
