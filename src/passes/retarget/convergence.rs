//! Tells optimisers what a host's front end did not know: that barriers, and what calls them, are `convergent`.

use crate::{
    analysis::{
        call_graph::is_indirect_call,
        collectives::{Waiting, collectives},
        notes::Note,
    },
    ir::{Module, Slot, Value},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    if collectives(module).iter().all(|builtin| builtin.has_attribute(Slot::Function, "convergent")) {
        return;
    }
    Note::UnprotectedBarriers.add_to(module);
    let waiting = Waiting::new(module);
    for function in module.functions().into_iter().filter(|&function| waiting.includes(function)) {
        mark(*function);
        for instruction in function.instructions() {
            if waiting.at(instruction) || is_indirect_call(instruction) {
                mark(instruction);
            }
            instruction.drop_metadata("noalias");
        }
    }
}

fn mark(holder: Value<'_>) {
    holder.add_attribute(Slot::Function, "convergent");
    // Other work-items write memory while this one waits, and `noalias` would let accesses cross the wait.
    for index in 0..holder.attributed_parameters() {
        holder.remove_attributes(Slot::Parameter(index), &["noalias"]);
    }
}
