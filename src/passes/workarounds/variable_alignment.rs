//! IGC lays variables out first, and then lets LLVM's `InstCombine` raise the alignment of one that is accessed as a
//! wider type. The access is then misaligned, and an offset is added with `or`. So each variable starts with all the
//! alignment that it could be given.

use crate::{
    ir::{Linkage, Module, Opcode},
    session::Session,
};

/// IGC makes accesses of up to this many bytes out of copies.
const WIDEST_COPY: u64 = 16;

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    // `vload8` and `vstore8` become accesses too.
    let moved = module.instructions().filter(|it| it.address_index().is_some() || it.is(Opcode::Call));
    let vectors = moved.flat_map(|it| it.operands().chain([it])).map(|it| it.ty()).filter(|ty| ty.lanes().is_some());
    let widest = vectors.map(|ty| module.preferred_alignment(ty)).fold(WIDEST_COPY, u64::max);
    for variable in module.globals() {
        if variable.initializer().is_some() && variable.linkage() != Linkage::Appending {
            // Rounded up, since a vector of three is aligned as one of four.
            let wanted = module.size_of(variable.value_type()).min(widest).next_power_of_two();
            if wanted > variable.effective_alignment() {
                variable.aligned(wanted);
            }
        }
    }
}
