//! Brings the producer of a sampled image and IGC's getters into one function, when calls or slots part them.

use crate::{
    analysis::call_graph::callers_of,
    ir::{Module, Opcode, Set, Slot},
    session::Session,
    target::genisa::builtin::{GET_IMAGE, GET_SAMPLER, is_sampled_image_producer},
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let getters: Vec<_> = [GET_IMAGE, GET_SAMPLER].iter().filter_map(|name| module.function(name)).collect();
    let mut producers = module.declarations();
    producers.retain(|function| !getters.is_empty() && is_sampled_image_producer(&function.name()));

    let mut handles: Vec<_> = producers.iter().flat_map(|producer| producer.calls()).collect();
    let (mut seen, mut travels) = (Set::default(), false);
    while let Some(handle) = handles.pop() {
        for user in handle.uses().into_iter().map(|slot| slot.user).filter(|&user| seen.insert(user)) {
            match user.opcode() {
                Some(Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::Select | Opcode::Phi) => handles.push(user),
                _ => travels |= !user.callee().is_some_and(|callee| callee.is_declaration()),
            }
        }
    }
    if !travels {
        return;
    }
    let involved = callers_of(module, producers.into_iter().chain(getters));
    for function in module.definitions().into_iter().filter(|function| involved.contains(function)) {
        for holder in function.calls().into_iter().chain([*function]) {
            holder.remove_attributes(Slot::Function, &["noinline", "optnone"]);
        }
        if !function.is_kernel() {
            function.add_attribute(Slot::Function, "alwaysinline");
        }
    }
    module.run_llvm_passes("always-inline,function(sroa)");
}
