//! A lane past the end of a vector is poison in LLVM, and makes the whole module invalid in SPIR-V.

use crate::{
    ir::{Module, Opcode, Value},
    rebuild::walk::rewrite_each,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    rewrite_each(module, poison_if_past_the_end);
}

fn poison_if_past_the_end(access: Value<'_>) -> Option<Value<'_>> {
    matches!(access.opcode()?, Opcode::ExtractElement | Opcode::InsertElement).then_some(())?;
    let lane = access.operand(access.operand_count() - 1);
    let count = access.operand(0).ty().lanes().map(u64::from);
    let is_past_the_end =
        lane.is_undefined() || lane.as_unsigned().zip(count).is_some_and(|(lane, count)| lane >= count);
    is_past_the_end.then(|| access.ty().poison())
}
