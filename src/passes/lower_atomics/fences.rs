//! The fences that give a relaxed message its order: which memories they cover, and how far.

use super::strategy::Target;
use crate::{
    analysis::{
        accesses::addresses,
        graph::{BlockGraph, reached},
    },
    ir::{Builder, Function, Module, Opcode, Ordering, Space, Value},
    target::{
        genisa::builtin::SYSTEM_FENCE,
        scope::Scope,
        spirv::{self, Memories},
    },
};

pub struct Fences {
    has_system_fence: bool,
    /// The memories that the order of a local atomic has to cover.
    around_local: Memories,
}

impl Fences {
    /// Before any atomic is lowered.
    pub fn new(module: Module<'_>, atomics: &[(Value<'_>, Ordering)], target: Target) -> Self {
        let around_local = if hands_over_global_data(module, atomics) { Memories::BOTH } else { Memories::LOCAL };
        Self { has_system_fence: target.device.system_fence && !target.portable, around_local }
    }

    /// Builds the fence that `source`, an atomic or a fence, asks for.
    pub fn build(&self, builder: &Builder<'_>, source: Value<'_>, order: Ordering) {
        let (mut scope, mut memories) = (Scope::from_llvm(&source.sync_scope()), Memories::marked_on(source));
        // Nobody outside the work-group can synchronise through its memory.
        if is_local(source) && (scope as u32) < Scope::WorkGroup as u32 {
            scope = Scope::WorkGroup;
        }
        if is_local(source) && memories == Memories::BOTH {
            memories = self.around_local;
        }
        // A work-item has no signal handlers, so it never needs a fence against itself.
        if scope == Scope::WorkItem {
            return;
        }
        // IGC reads SPIR-V's widest scope as the device. Its own fence empties the device's caches, and so stands on
        // the far side of the device's fence: after one that releases, and before one that only acquires.
        let reaches_host = self.has_system_fence && scope == Scope::System && memories.contains(Memories::GLOBAL);
        let system_fence =
            || builder.call_builtin(SYSTEM_FENCE, builder.context().void(), &[builder.int(1, 0)], &["convergent"]);
        if reaches_host && order.acquires() {
            system_fence();
        }
        spirv::fence(builder, spirv::semantics(order, memories), scope);
        if reaches_host && !order.acquires() {
            system_fence();
        }
    }
}

fn is_local(atomic: Value<'_>) -> bool {
    atomic.address().is_some_and(|address| address.ty().space() == Some(Space::LOCAL))
}

/// Whether one work-item may write global memory and then release a local atomic, for another to acquire it and read.
fn hands_over_global_data<'ir>(module: Module<'ir>, atomics: &[(Value<'ir>, Ordering)]) -> bool {
    if !atomics.iter().any(|&(atomic, order)| is_local(atomic) && order != Ordering::Relaxed) {
        return false;
    }
    let may_be_global = |pointer: Value<'ir>| matches!(pointer.ty().space(), Some(Space::GLOBAL | Space::GENERIC));
    let touches_global = |it: Value<'ir>| match it.callee() {
        Some(callee) if addresses(it).is_empty() => {
            !callee.is_declaration() || it.arguments().into_iter().any(may_be_global)
        }
        _ => addresses(it).iter().any(|address| may_be_global(it.operand(address.index))),
    };
    let writes = |it: Value<'ir>| it.may_write_memory() && touches_global(it);
    let reads = |it: Value<'ir>| !it.is(Opcode::Store) && touches_global(it);
    let has = |test: fn(Ordering) -> bool| move |it: Value<'ir>| is_local(it) && it.ordering().is_some_and(test);
    let (releases, acquires) = (has(Ordering::releases), has(Ordering::acquires));
    // What a helper's callers do is not followed.
    let in_helper = |function: Function<'ir>, test: &dyn Fn(Value<'ir>) -> bool| {
        (!function.is_kernel() || function.is_used()) && function.instructions().into_iter().any(test)
    };
    let functions = module.definitions();
    functions.iter().any(|&it| in_helper(it, &releases) || follows(it, writes, releases))
        && functions.iter().any(|&it| in_helper(it, &acquires) || follows(it, acquires, reads))
}

/// Whether an instruction that `is_second` accepts can run after one that `is_first` does.
fn follows<'ir>(
    function: Function<'ir>,
    is_first: impl Fn(Value<'ir>) -> bool,
    is_second: impl Fn(Value<'ir>) -> bool,
) -> bool {
    let graph = BlockGraph::new(function);
    let with_first = graph.nodes().filter(|&node| graph.blocks[node].instructions().any(&is_first));
    let is_later = reached(&graph.successors, with_first.flat_map(|node| graph.successors[node].iter().copied()));
    graph.nodes().any(|node| {
        let mut instructions = graph.blocks[node].instructions();
        (is_later[node] || instructions.any(&is_first)) && instructions.any(&is_second)
    })
}
