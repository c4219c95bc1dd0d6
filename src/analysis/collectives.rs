//! Barriers, and the other operations that the work-items of a group have to reach together.

use super::call_graph::callers_of;
use crate::{
    ir::{Function, Module, Set, Value},
    target::mangling::base_name,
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

pub fn collectives(module: Module<'_>) -> Vec<Function<'_>> {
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
