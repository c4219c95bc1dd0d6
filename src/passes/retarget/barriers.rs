//! Barriers, and the other operations that the work-items of a group have to reach together.

use crate::{
    analysis::call_graph::{callers_of, is_indirect_call},
    ir::{Function, Module, Set, Slot, Value},
    mangling::base_name,
};

const COLLECTIVE_PREFIXES: &[&str] = &[
    "work_group_",
    "sub_group_",
    "intel_sub_group_",
    "intel_work_group_",
    "async_work_group_",
    "wait_group_events",
    "__spirv_ControlBarrier",
    "__spirv_Group",
    "__spirv_Subgroup",
    "llvm.genx.GenISA.threadgroupbarrier",
];

fn collectives(module: Module<'_>) -> Vec<Function<'_>> {
    let is_collective = |name: &str| name == "barrier" || COLLECTIVE_PREFIXES.iter().any(|it| name.starts_with(it));
    module.declarations().into_iter().filter(|function| is_collective(base_name(&function.name()))).collect()
}

/// The collective builtins, and the functions that may run one.
pub struct Waiting<'ir>(Set<Function<'ir>>);

impl<'ir> Waiting<'ir> {
    pub fn new(module: Module<'ir>) -> Self {
        Self(callers_of(module, collectives(module)))
    }

    pub fn includes(&self, function: Function<'ir>) -> bool {
        self.0.contains(&function)
    }

    /// Whether this is a direct call that may wait for other work-items.
    pub fn at(&self, instruction: Value<'ir>) -> bool {
        instruction.callee().is_some_and(|callee| self.includes(callee))
    }
}

/// Tells optimisers what a host's front end did not know. Returns whether there was anything to tell.
pub fn make_convergent(module: Module<'_>) -> bool {
    if collectives(module).iter().all(|builtin| builtin.has_attribute(Slot::Function, "convergent")) {
        return false;
    }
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
    true
}

fn mark(holder: Value<'_>) {
    holder.add_attribute(Slot::Function, "convergent");
    // Other work-items write memory while this one waits, and `noalias` would let accesses cross the wait.
    for index in 0..holder.attributed_parameters() {
        holder.remove_attributes(Slot::Parameter(index), &["noalias"]);
    }
}
