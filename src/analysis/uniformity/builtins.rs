//! Which builtins give every work-item the same result.

use crate::{
    analysis::collectives::{Party, has_full_mask, party_by_name, party_of},
    ir::{Function, Value},
    target::{builtins::is_opencl_name, mangling::base_name},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Same,
    /// The same if the arguments are.
    FollowsArguments,
    Differs,
}

/// OpenCL C's names after `get_`, and SPIR-V's after `__spirv_BuiltIn`.
const SAME_IN_A_GROUP: &str = "
    group_id num_groups local_size enqueued_local_size global_size global_offset work_dim
    max_sub_group_size num_sub_groups enqueued_num_sub_groups
    WorkgroupId NumWorkgroups WorkgroupSize EnqueuedWorkgroupSize GlobalSize GlobalOffset WorkDim
    SubgroupMaxSize NumSubgroups NumEnqueuedSubgroups";
const SAME_IN_A_SUB_GROUP: &str = "sub_group_id sub_group_size SubgroupId SubgroupSize";
/// How the names start of OpenCL C's builtins that depend on more than their arguments.
const IMPURE: &[&str] = &["get_", "read_", "clock_", "intel_", "create_", "enqueue_", "is_valid_"];
/// The same for LLVM's intrinsics, after `llvm.`.
const IMPURE_INTRINSICS: &[&str] = &["nvvm.", "amdgcn.", "spv.", "x86.", "read", "thread"];

/// Whether a function or a variable of this name holds an id or a size that all of `party` share.
pub fn is_shared_id(symbol: &str, party: Party) -> bool {
    let name = base_name(symbol);
    let Some(name) = name.strip_prefix("get_").or(name.strip_prefix("__spirv_BuiltIn")) else { return false };
    let is_in = |list: &str| list.split_whitespace().any(|known| known == name);
    is_in(SAME_IN_A_GROUP) || (party > Party::WorkGroup && is_in(SAME_IN_A_SUB_GROUP))
}

/// What a call of the declaration `callee` gives the work-items of `party`.
pub fn outcome<'ir>(call: Value<'ir>, callee: Function<'ir>, party: Party) -> Outcome {
    let symbol = callee.name();
    let name = base_name(&symbol);
    if let Some(takers) = party_of(call) {
        let has_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let gives_one_value = has_any(&["_reduce_", "_all", "_any", "_broadcast"])
            || (has_full_mask(call) && has_any(&[".ballot", ".reduce."]));
        return if gives_one_value && takers <= party { Outcome::Same } else { Outcome::Differs };
    }
    let reads_memory = call.arguments().iter().any(|argument| argument.ty().scalar().is_pointer());
    if is_shared_id(&symbol, party) || (is_pure(callee) && !reads_memory) {
        Outcome::FollowsArguments
    } else {
        Outcome::Differs
    }
}

/// Whether the result of this builtin depends only on its arguments, and on what they point to.
pub fn is_pure(builtin: Function<'_>) -> bool {
    let symbol = builtin.name();
    let name = base_name(&symbol);
    let starts_with = |name: &str, starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    match name.strip_prefix("llvm.") {
        Some(rest) => builtin.is_intrinsic() && !starts_with(rest, IMPURE_INTRINSICS),
        None => is_opencl_name(name) && !starts_with(name, IMPURE) && party_by_name(name).is_none(),
    }
}
