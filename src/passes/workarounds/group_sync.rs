//! The back end gives the barrier of `<gpuintrin.h>` semantics that name no memory, so IGC writes no fence for it.

use crate::{
    ir::{Builder, Module, Ordering},
    rebuild::walk::replace_calls,
    session::Session,
    target::{
        scope::Scope,
        spirv::{Memories, group_barrier, semantics},
    },
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    if let Some(barrier) = module.function("llvm.spv.group.memory.barrier.with.group.sync") {
        replace_calls(barrier, |call| {
            group_barrier(&Builder::before(call), semantics(Ordering::SeqCst, Memories::BOTH), Scope::WorkGroup);
            Some(call)
        });
    }
}
