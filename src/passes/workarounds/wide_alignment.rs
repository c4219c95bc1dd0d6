//! The back end keeps the alignment of a stack slot in a signed byte. A slot that needs more gets spare room, and
//! starts at the first address in it that is aligned.

use crate::{
    ir::{Builder, Module, Opcode, Value},
    session::Session,
};

const LARGEST_ALIGNMENT: u64 = 64;

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for instruction in module.instructions() {
        match instruction.opcode() {
            Some(Opcode::Alloca) if instruction.alignment() > LARGEST_ALIGNMENT => align_by_hand(instruction),
            Some(Opcode::Load | Opcode::Store) => {
                _ = instruction.aligned(instruction.alignment().min(LARGEST_ALIGNMENT))
            }
            _ => {}
        }
    }
}

fn align_by_hand(slot: Value<'_>) {
    let (Some(count), alignment) = (slot.operand(0).as_unsigned(), slot.alignment()) else { return };
    slot.aligned(LARGEST_ALIGNMENT);
    let is_marker = |user: &Value<'_>| user.called_intrinsic().is_some_and(|name| name.starts_with("llvm.lifetime."));
    slot.uses().into_iter().map(|used| used.user).filter(is_marker).for_each(Value::erase);
    if address_is_seen(slot) {
        let (uses, builder) = (slot.uses(), Builder::after(slot));
        let (word, bytes) = (builder.context().int(64), count * builder.module().size_of(slot.element_type()));
        slot.set_operand(0, builder.int(32, 1));
        slot.set_element_type(word.array((bytes + alignment).div_ceil(8)));
        let padding = builder.and(builder.negate(builder.reinterpret(slot, word)), word.constant(alignment - 1));
        let start = builder.byte_offset(slot, padding);
        uses.into_iter().for_each(|used| used.user.set_operand(used.index, start));
    }
}

/// Whether anything but loads and stores gets the address, and so might rely on its alignment.
fn address_is_seen(slot: Value<'_>) -> bool {
    let mut pending = slot.uses();
    while let Some(used) = pending.pop() {
        if used.user.is(Opcode::Gep) {
            pending.extend(used.user.uses());
        } else if used.user.address_index() != Some(used.index) {
            return true;
        }
    }
    false
}
