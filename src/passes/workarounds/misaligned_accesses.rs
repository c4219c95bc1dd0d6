//! Keeps IGC from misplacing an access whose address is no multiple of its size.
//!
//! IGC merges loads from nearby addresses into the load of a vector. It takes in any load that lies between two others,
//! and rounds that one's place down to a whole lane. So a load that may be out of step with its neighbours is done in
//! aligned pieces, where those are words or the slot may yet become values, and is made volatile otherwise. Short
//! copies count, as IGC makes loads of them.
//!
//! A small vector that is stored out of step in a slot goes in pieces too. `transposed_slots` cannot protect it, since
//! IGC may cut a bare array out of that slot.

use crate::{
    analysis::{
        private_arrays::may_be_private,
        slot_places::{Place, places},
    },
    ir::{Builder, Module, Opcode, Slot, Value},
    rebuild::{
        memory::{Access, alignment_at},
        opaque,
    },
    session::Session,
};

const MARK: &str = "xelower.hidden_place";
const WORD: u64 = 4;
/// IGC merges loads into no more bytes than this.
const LONGEST_COPY: u64 = 32;

pub fn run<'ir>(module: Module<'ir>, _: &mut Session<'_>) {
    let places = places(module);
    let places_of = |pointer: Value<'ir>| places.get(&pointer).map_or(&[][..], Vec::as_slice);
    for access in module.instructions().collect::<Vec<_>>() {
        match access.opcode() {
            Some(Opcode::Load) => mend_load(access, places_of(access.operand(0)), 0),
            Some(Opcode::Store) => mend_store(access, places_of(access.operand(1))),
            _ if access.called_intrinsic().as_deref() == Some("llvm.memcpy") => {
                mend_copy(access, places_of(access.operand(1)));
            }
            _ => {}
        }
    }
}

/// The largest power of two of which the address is known to be a multiple, counted from its slots if it has any.
fn step(alignment: u64, places: &[Place<'_>], further: u64) -> u64 {
    let offsets = places.iter().map(|place| alignment_at(LONGEST_COPY, place.1 + further));
    offsets.min().unwrap_or(1).max(alignment)
}

fn is_plain(access: Value<'_>) -> bool {
    !access.is_volatile() && access.ordering().is_none()
}

fn mend_load<'ir>(load: Value<'ir>, places: &[Place<'ir>], further: u64) {
    let module = load.function().module();
    let (bytes, step) = (module.store_size_of(load.ty()), step(load.alignment(), places, further));
    let unit = if bytes <= WORD && !places.is_empty() { bytes } else { module.store_size_of(load.ty().scalar()) };
    if step >= unit || load.ordering().is_some() || load.has_metadata(MARK) {
        return;
    }
    let builder = Builder::before(load);
    if !load.is_volatile() && matches!(bytes, 2 | 4 | 8) && (step >= WORD || !places.is_empty()) {
        let pieces = (0..bytes / step).map(|number| (number * step, step));
        return load.replace_with(Access { builder: &builder, whole: load }.load_in_pieces(pieces));
    }
    load.volatile(true);
    // IGC would cut the slot where a volatile load starts, and leave a store such as that of an `i56`.
    if may_be_private(&load.operand(0)) {
        load.set_operand(0, builder.byte_offset(load.operand(0), opaque::zero(&builder)));
        load.mark(MARK);
    }
}

fn mend_store<'ir>(store: Value<'ir>, places: &[Place<'ir>]) {
    let (vector, module) = (store.operand(0), store.function().module());
    let (Some(lanes), bytes) = (vector.ty().lanes(), module.store_size_of(vector.ty())) else { return };
    if !places.is_empty() && bytes <= WORD && step(store.alignment(), places, 0) < bytes && is_plain(store) {
        let (builder, size) = (Builder::before(store), module.store_size_of(vector.ty().scalar()));
        for lane in 0..u64::from(lanes) {
            Access { builder: &builder, whole: store }.store(builder.extract(vector, lane), lane * size);
        }
        store.erase();
    }
}

fn mend_copy<'ir>(copy: Value<'ir>, places: &[Place<'ir>]) {
    let [to, from] = [0, 1].map(|index| copy.int_attribute(Slot::Parameter(index), "align").unwrap_or(1));
    let Some(length) = copy.operand(2).as_unsigned().filter(|&it| it <= LONGEST_COPY && it % 2 == 0) else { return };
    // IGC copies 8 bytes as one integer, and more as words.
    let unit = if length == 2 * WORD { length } else { alignment_at(WORD, length) };
    if length == 0 || step(from, places, 0) >= unit || !copy.operand(3).is_zero() {
        return;
    }
    let (builder, size) = (Builder::before(copy), unit.min(WORD));
    let mut loads = Vec::new();
    for start in (0..length).step_by(size as usize) {
        let at = |index| builder.byte_offset(copy.operand(index), builder.int(64, start));
        let load = builder.load(builder.context().int(8 * size as u32), at(1)).aligned(alignment_at(from, start));
        builder.store(load, at(0)).aligned(alignment_at(to, start));
        loads.push((load, start));
    }
    copy.erase();
    loads.into_iter().for_each(|(load, start)| mend_load(load, places, start));
}
