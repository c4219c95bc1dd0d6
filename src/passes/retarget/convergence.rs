//! Tells optimisers what a host's front end did not know: that barriers, and what calls them, are `convergent`.

use crate::{
    analysis::{call_graph::is_indirect_call, collectives::Waiting, notes::Note},
    dialect,
    ir::{Function, Module, Slot, Value},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let waiting = Waiting::new(module);
    let functions: Vec<_> = module.functions().into_iter().filter(|&function| waiting.includes(function)).collect();
    if functions.iter().all(|&function| is_protected(function)) {
        return;
    }
    Note::UnprotectedBarriers.add_to(module);
    if dialect::are_unoptimised(&Vec::from_iter(functions.iter().copied().filter(|it| !it.is_declaration()))) {
        Note::UnoptimisedBarriers.add_to(module);
    }
    for function in functions {
        mark(*function);
        for instruction in function.instructions() {
            if waiting.at(instruction) || is_indirect_call(instruction) {
                mark(instruction);
            }
            instruction.drop_metadata("noalias");
        }
    }
}

/// Whether an optimiser knew not to copy the calls of this function. A barrier's attribute says nothing of its callers.
fn is_protected(function: Function<'_>) -> bool {
    let is_convergent = |holder: Value<'_>| holder.has_attribute(Slot::Function, "convergent");
    is_convergent(*function) || (!function.is_declaration() && function.calls().into_iter().all(is_convergent))
}

fn mark(holder: Value<'_>) {
    holder.add_attribute(Slot::Function, "convergent");
    // Other work-items write memory while this one waits, and `noalias` would let accesses cross the wait.
    for index in 0..holder.attributed_parameters() {
        holder.remove_attributes(Slot::Parameter(index), &["noalias"]);
    }
}
