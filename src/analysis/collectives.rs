//! Barriers, and the other operations that several work-items take part in together.

use super::call_graph::callers_of;
use crate::{
    ir::{Function, Module, Set, Value},
    target::{mangling::base_name, scope::Scope},
};

/// Who takes part in an operation. The rule for each kind holds for those before it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Party {
    /// Every work-item of the group has to.
    WorkGroup,
    /// Every lane of the sub-group has to.
    SubGroup,
    /// The lanes that read each other have to, and more do no harm: a shuffle.
    Partners,
    /// Whichever lanes are there, and the result tells which: a ballot.
    ActiveLanes,
}

/// How the names start of a warp's operations that take a mask of its lanes first. `xe-retarget-warps` replaces them.
pub const MASKED_PREFIX: &str = "xelower.warp.";
/// Marks such a call that the whole warp makes, whatever the mask of each lane.
pub const WHOLE_WARP: &str = "xelower.whole_warp";

/// By how the name starts. The first row that fits counts.
const BUILTINS: &[(Party, &[&str])] = &[
    (
        Party::Partners,
        &[
            MASKED_PREFIX,
            "sub_group_shuffle",
            "sub_group_rotate",
            "sub_group_clustered_rotate",
            "sub_group_non_uniform_broadcast",
            "intel_sub_group_shuffle",
            "__spirv_SubgroupShuffle",
            "__spirv_GroupNonUniformShuffle",
            "__spirv_GroupNonUniformRotate",
        ],
    ),
    (
        Party::ActiveLanes,
        &[
            "sub_group_non_uniform_",
            "sub_group_clustered_",
            "sub_group_elect",
            "sub_group_ballot",
            "sub_group_inverse_ballot",
            "sub_group_broadcast_first",
            "__spirv_GroupNonUniform",
            "__spirv_SubgroupBallot",
            "__spirv_SubgroupFirstInvocation",
        ],
    ),
    (Party::SubGroup, &["sub_group_", "intel_sub_group_", "__spirv_Subgroup"]),
    (
        Party::WorkGroup,
        &[
            "work_group_",
            "intel_work_group_",
            "async_work_group_",
            "wait_group_events",
            "__spirv_ControlBarrier",
            "__spirv_Group",
            "llvm.genx.GenISA.threadgroupbarrier",
        ],
    ),
];

pub fn party_by_name(name: &str) -> Option<Party> {
    let row = BUILTINS.iter().find(|(_, starts)| starts.iter().any(|start| name.starts_with(start)));
    row.map(|&(party, _)| party).or((name == "barrier").then_some(Party::WorkGroup))
}

/// Who takes part in this instruction, if it calls a collective builtin.
pub fn party_of(instruction: Value<'_>) -> Option<Party> {
    let symbol = instruction.callee().filter(|callee| callee.is_declaration())?.name();
    let (name, first) = (base_name(&symbol), instruction.operand(0));
    if name.starts_with(MASKED_PREFIX) && (has_full_mask(instruction) || instruction.has_metadata(WHOLE_WARP)) {
        return Some(Party::SubGroup);
    }
    // SPIR-V's operations take their scope as an operand.
    let is_narrow = name.starts_with("__spirv_") && first.as_unsigned().map(Scope::from_spirv) == Some(Scope::SubGroup);
    party_by_name(name).map(|party| if is_narrow { party.max(Party::SubGroup) } else { party })
}

/// Whether this call is of a warp's operation whose mask names all lanes.
pub fn has_full_mask(call: Value<'_>) -> bool {
    call.operand(0).as_signed() == Some(-1) && call.called_value().name().starts_with(MASKED_PREFIX)
}

/// Whether this makes the whole work-group wait, and does nothing else.
pub fn is_group_barrier(instruction: Value<'_>) -> bool {
    let is_barrier = |callee: Function<'_>| {
        matches!(base_name(&callee.name()), "barrier" | "work_group_barrier" | "__spirv_ControlBarrier")
    };
    instruction.callee().is_some_and(is_barrier) && party_of(instruction) == Some(Party::WorkGroup)
}

fn collectives(module: Module<'_>) -> Vec<Function<'_>> {
    module.declarations().into_iter().filter(|function| party_by_name(base_name(&function.name())).is_some()).collect()
}

/// Some collective builtins, and the functions that may run one.
pub struct Waiting<'ir> {
    functions: Set<Function<'ir>>,
    builtin_calls: Set<Value<'ir>>,
}

impl<'ir> Waiting<'ir> {
    /// For all of them, however they are called.
    pub fn new(module: Module<'ir>) -> Self {
        Self { functions: callers_of(module, collectives(module)), builtin_calls: Set::default() }
    }

    /// For the direct calls of some.
    pub fn among(module: Module<'ir>, counts: impl Fn(Party) -> bool) -> Self {
        let calls = collectives(module).into_iter().flat_map(Function::calls);
        let builtin_calls: Set<_> = calls.filter(|&call| party_of(call).is_some_and(&counts)).collect();
        Self { functions: callers_of(module, builtin_calls.iter().map(|call| call.function())), builtin_calls }
    }

    pub fn includes(&self, function: Function<'ir>) -> bool {
        self.functions.contains(&function)
    }

    /// Whether this is a direct call that may wait for other work-items.
    pub fn at(&self, instruction: Value<'ir>) -> bool {
        instruction.callee().is_some_and(|callee| self.includes(callee) || self.builtin_calls.contains(&instruction))
    }
}
