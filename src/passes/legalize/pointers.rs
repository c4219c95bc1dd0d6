//! SPIR-V cannot order pointers, and compares them for equality only from version 1.4, which IGC does not take.
//! So they are compared as integers.

use crate::{
    ir::{Builder, Module, Opcode, Value},
    rebuild::walk::rewrite_each,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    rewrite_each(module, expand);
}

fn expand(instruction: Value<'_>) -> Option<Value<'_>> {
    match instruction.opcode()? {
        Opcode::ICmp if instruction.operand(0).ty().is_pointer() => {
            let builder = Builder::before(instruction);
            let [left, right] =
                [0, 1].map(|at| builder.reinterpret(instruction.operand(at), builder.context().int(64)));
            Some(builder.compare(instruction.int_predicate(), left, right))
        }
        Opcode::PtrToAddr => {
            Some(Builder::before(instruction).cast(Opcode::PtrToInt, instruction.operand(0), instruction.ty()))
        }
        Opcode::BitCast if instruction.ty() == instruction.operand(0).ty() => Some(instruction.operand(0)),
        _ => None,
    }
}
