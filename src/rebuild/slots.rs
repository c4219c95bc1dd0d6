//! Rewrites of stack slots, and passing values through them, for rewrites after which they no longer dominate their uses.

use crate::ir::{Block, Builder, Map, Opcode, Use, Value};

/// The uses of an instruction outside its block, each with the block that needs the value.
pub fn distant_uses(value: Value<'_>) -> Vec<(Use<'_>, Block<'_>)> {
    let mut uses = Vec::new();
    for slot in value.uses() {
        let block = if slot.user.is(Opcode::Phi) { slot.user.incoming_block(slot.index) } else { slot.user.block() };
        uses.extend((block != value.block()).then_some((slot, block)));
    }
    uses
}

/// Makes other blocks read `value` from `home`, so that it need not dominate them.
pub fn pass_through_memory<'ir>(value: Value<'ir>, home: Value<'ir>) {
    Builder::after(value).store(value, home);
    // A phi that lists a block twice must have the same value for it both times.
    let mut loads = Map::default();
    for (slot, block) in distant_uses(value) {
        let load = *loads.entry((slot.user, block)).or_insert_with(|| Builder::for_use(slot).load(value.ty(), home));
        slot.user.set_operand(slot.index, load);
    }
}

/// Gives an array's slot a spare byte. IGC neither transposes such a pair nor moves it into registers, though it still
/// splits one whose indices are all constant. The pair goes in an array, since IGC mistreats a slot that is a struct.
pub fn keep_in_plain_memory(slot: Value<'_>) {
    let context = slot.ty().context();
    slot.set_element_type(context.structure(&[slot.element_type(), context.int(8)], false).array(1));
}
