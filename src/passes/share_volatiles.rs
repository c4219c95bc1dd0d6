//! In CUDA and HIP a `volatile` access reaches the memory that all groups share, so programs pass flags and results
//! that way. IGC leaves it in the cache of one core, where others may never see it. So it becomes a relaxed atomic.
//!
//! Local memory has no cache, and so this runs once inference has told the two apart.

use crate::{
    analysis::notes::Note,
    ir::{Module, Opcode, Ordering, Space, Value},
    session::Session,
    target::scope::Scope,
};

pub fn run<'ir>(module: Module<'ir>, _: &mut Session<'_>) {
    if !Note::Warps.is_in(module) {
        return;
    }
    let can_be_atomic = |access: Value<'ir>| {
        let ty = access.accessed_type();
        let is_scalar = ty.is_pointer() || matches!(ty.int_bits().or(ty.float_bits()), Some(8 | 16 | 32 | 64));
        is_scalar && access.alignment() >= module.store_size_of(ty)
    };
    for access in module.instructions().filter(|it| it.is_volatile() && it.ordering().is_none()) {
        let is_shared = matches!(access.address().and_then(|it| it.ty().space()), Some(Space::GLOBAL | Space::GENERIC));
        if matches!(access.opcode(), Some(Opcode::Load | Opcode::Store)) && is_shared && can_be_atomic(access) {
            access.ordered(Ordering::Relaxed).scoped(Scope::Device.llvm_name());
        }
    }
}
