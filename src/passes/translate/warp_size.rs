//! Requires a sub-group of 32 for each kernel that depends on its warp.
//!
//! Older code shares values within a warp through `volatile` memory and no barrier, so that counts too.

use crate::{
    analysis::{accesses::underlying_objects, call_graph::callers_of, collectives::MASKED_PREFIX, launch, notes::Note},
    dialect::gpu::WARP_SIZE,
    ir::{Function, Module, Opcode, Value},
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if !Note::Warps.is_in(module) {
        return;
    }
    let depends = |function: &Function<'_>| match function.is_declaration() {
        true => function.is_used() && is_about_lanes(&function.name()),
        false => function.instructions().into_iter().any(may_share_in_lockstep),
    };
    let dependent = callers_of(module, module.functions().into_iter().filter(depends));
    for kernel in module.kernels().into_iter().filter(|kernel| dependent.contains(kernel)) {
        match launch::sub_group_size(kernel) {
            None => {
                kernel.set_attachment_list("intel_reqd_sub_group_size", &[module.context().int(32).constant(WARP_SIZE)])
            }
            Some(size) if size == u64::from(WARP_SIZE) => {}
            Some(size) => session.error(
                *kernel,
                format!("this kernel depends on a warp of {WARP_SIZE}, but requires a sub-group size of {size}"),
                "drop that requirement",
            ),
        }
    }
}

fn is_about_lanes(symbol: &str) -> bool {
    let parts = [MASKED_PREFIX, "sub_group", "Subgroup", "GroupNonUniform", ".subgroup", "llvm.spv.wave."];
    parts.iter().any(|part| symbol.contains(part))
}

fn may_share_in_lockstep(access: Value<'_>) -> bool {
    let is_private =
        |address| underlying_objects(address).is_some_and(|all| all.iter().all(|it| it.is(Opcode::Alloca)));
    matches!(access.opcode(), Some(Opcode::Load | Opcode::Store))
        && access.is_volatile()
        && !access.address().is_some_and(is_private)
}
