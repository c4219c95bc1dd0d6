//! Keeps IGC from interleaving the lanes of a private array whose accesses would straddle the pieces.
//!
//! IGC cuts an array into pieces of one element, or of 4 bytes if that is more, and puts the same piece of all lanes
//! side by side. Its check that each access stays within a piece overlooks three kinds, which this pass traces back
//! to their slots.
//!
//! IGC also sets aside only the array's size, rounded up to its alignment, so a last piece that is not full reaches
//! into the next slot. Such an array gets the alignment of a piece.

use crate::{
    analysis::private_arrays::{innermost_element, may_be_private, origins},
    ir::{Module, Opcode, Type, TypeKind, Value},
    rebuild::slots::keep_in_plain_memory,
    session::Session,
};

const SMALLEST_PIECE: u64 = 4;

struct Access<'ir> {
    pointer: Value<'ir>,
    ty: Type<'ir>,
    bytes: u64,
    alignment: u64,
}

impl Access<'_> {
    /// IGC compares the access with what such a step leads to, and not with the slot's elements.
    fn follows_step_into_aggregate(&self) -> bool {
        self.pointer.is(Opcode::Gep) && self.pointer.operand_count() > 2
    }

    fn straddles_any_piece(&self) -> bool {
        let is_overlooked = match self.ty.lanes() {
            Some(_) => self.bytes <= SMALLEST_PIECE,
            None => self.follows_step_into_aggregate(),
        };
        is_overlooked && self.alignment < self.bytes
    }

    fn straddles_small_pieces(&self) -> bool {
        self.ty.lanes().is_none() && self.bytes > SMALLEST_PIECE && self.follows_step_into_aggregate()
    }

    fn straddles_fields(&self) -> bool {
        self.ty.lanes().is_some()
    }
}

pub fn run<'ir>(module: Module<'ir>, _: &mut Session<'_>) {
    let accesses: Vec<_> = module.instructions().filter_map(|it| access(module, it)).collect();
    let sources = |test: fn(&Access<'ir>) -> bool| {
        origins(module, accesses.iter().filter(|it| test(it)).map(|access| access.pointer).collect())
    };
    let [any, small, fields] =
        [Access::straddles_any_piece, Access::straddles_small_pieces, Access::straddles_fields].map(sources);
    for slot in module.instructions().filter(|it| it.is_static_alloca()) {
        let Some(element) = innermost_element(slot.element_type()) else { continue };
        let is_struct = element.kind() == TypeKind::Struct;
        let has_small_pieces =
            if is_struct { module.alignment_of(element) } else { module.size_of(element) } <= SMALLEST_PIECE;
        if any.contains(&slot) || (has_small_pieces && small.contains(&slot)) || (is_struct && fields.contains(&slot)) {
            keep_in_plain_memory(slot);
        } else if !module.size_of(slot.element_type()).is_multiple_of(SMALLEST_PIECE) {
            slot.aligned(slot.alignment().max(SMALLEST_PIECE));
        }
    }
}

fn access<'ir>(module: Module<'ir>, instruction: Value<'ir>) -> Option<Access<'ir>> {
    let (pointer, ty, alignment) = match instruction.address() {
        Some(pointer) => (pointer, instruction.accessed_type(), instruction.alignment()),
        // `vloadn`, `vstoren` and their kin.
        None if instruction.callee()?.is_declaration() => {
            let ty = instruction.operands().chain([instruction]).map(Value::ty).find(|ty| ty.lanes().is_some())?;
            (instruction.operands().find(may_be_private)?, ty, module.alignment_of(ty.scalar()))
        }
        None => return None,
    };
    may_be_private(&pointer).then(|| Access { pointer, ty, bytes: module.store_size_of(ty), alignment })
}
