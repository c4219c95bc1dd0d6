//! Folds operations on constants. The back end folds them itself, and then writes invalid SPIR-V for some users
//! of the result.

use crate::{
    ir::{Builder, Module, Value},
    rebuild::walk::rewrite_each,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    rewrite_each(module, fold);
}

fn fold(instruction: Value<'_>) -> Option<Value<'_>> {
    let (opcode, ty) = (instruction.opcode()?, instruction.ty());
    let on_numbers = || instruction.operands().all(|operand| operand.constant_words().is_some());
    let operand = |index| instruction.operand(index);
    match opcode {
        _ if opcode.is_integer_binary() && on_numbers() => {
            Some(Builder::before(instruction).binary(opcode, operand(0), operand(1)))
        }
        _ if opcode.is_cast() && !ty.is_pointer() && on_numbers() => {
            Some(Builder::before(instruction).cast(opcode, operand(0), ty))
        }
        _ => None,
    }
}
