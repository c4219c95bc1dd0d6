//! Keeps the loads that can crash IGC's load merging away from it.
//!
//! Before IGC 1.0.12504 merges a load, it counts the phis and selects behind the address by recursion, and gives up
//! at exactly 300. A remembered count can step over that number, and on a cycle the recursion then never ends. It
//! skips volatile loads, and would give up on these anyway. The cycles come from pointers and indices that a loop
//! only sometimes advances, as iterators in host code do, so device modules are left alone.

use crate::{
    analysis::notes::Note,
    ir::{Function, Map, Module, Opcode, Value},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    if Note::HostCode.is_in(module) {
        module.definitions().into_iter().for_each(shield);
    }
}

fn is_merge(value: Value<'_>) -> bool {
    matches!(value.opcode(), Some(Opcode::Phi | Opcode::Select))
}

/// The phis and selects among the operands, through the casts and empty steps that IGC removes.
fn merged_operands(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let operands = value.operands().filter(move |_| value.is_instruction());
    operands.map(Value::without_pointer_casts).filter(|&operand| is_merge(operand))
}

fn shield(function: Function<'_>) {
    let instructions = function.instructions();
    // Peeling off the merges whose operands are all peeled leaves those that lead to a cycle.
    let (mut unpeeled_operands, mut users, mut peelable) = (Map::default(), Map::<_, Vec<_>>::default(), Vec::new());
    for &merge in instructions.iter().filter(|&&instruction| is_merge(instruction)) {
        let count = merged_operands(merge).map(|operand| users.entry(operand).or_default().push(merge)).count();
        unpeeled_operands.insert(merge, count);
        peelable.extend((count == 0).then_some(merge));
    }
    while let Some(merge) = peelable.pop() {
        for user in users.remove(&merge).unwrap_or_default() {
            let count = unpeeled_operands.get_mut(&user).expect("a merge");
            *count -= 1;
            peelable.extend((*count == 0).then_some(user));
        }
    }
    for load in instructions.into_iter().filter(|instruction| instruction.is(Opcode::Load)) {
        if merged_operands(load.operand(0).without_pointer_casts()).any(|merge| unpeeled_operands[&merge] > 0) {
            load.volatile(true);
        }
    }
}
