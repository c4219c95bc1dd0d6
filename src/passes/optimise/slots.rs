//! Lets stack slots share their bytes, if their lives do not overlap.
//!
//! After inlining, a kernel holds the slots of all that it called, and a stack for each call of a recursive function.
//! IGC's own sharing is faulty, and `xe-avoid-slot-merging` turns it off.

use crate::{
    analysis::lifetimes::{Lifetimes, markers_of},
    ir::{Builder, Function, Value},
};

/// IGC can keep a slot in registers, or lay it out for its lanes, only while it has one type. So slots are shared
/// only once they take this many bytes together, and small ones never.
const LEAST_TOTAL: u64 = 512;
const LEAST_BYTES: u64 = 32;

/// Where a slot is, in the one that holds it.
struct Place {
    slot: usize,
    start: u64,
}

pub fn share(function: Function<'_>) {
    let lifetimes = Lifetimes::new(function);
    let (slots, overlaps) = (&lifetimes.slots, lifetimes.overlaps());
    if slots.iter().map(|&(_, bytes)| bytes).sum::<u64>() < LEAST_TOTAL {
        return;
    }
    // The first of each list holds the others. The largest come first, so it has room for any one of them.
    let mut holders: Vec<Vec<Place>> = Vec::new();
    for (slot, &(value, bytes)) in slots.iter().enumerate().filter(|(_, it)| it.1 >= LEAST_BYTES) {
        let end_of = |place: &Place| place.start + slots[place.slot].1;
        let room_in = |places: &[Place]| {
            let rivals = || places.iter().filter(|place| overlaps(slot, place.slot));
            let starts = [0].into_iter().chain(rivals().map(|place| end_of(place).next_multiple_of(value.alignment())));
            let is_free = |start| rivals().all(|place| end_of(place) <= start || start + bytes <= place.start);
            starts.filter(|&start| start + bytes <= end_of(&places[0]) && is_free(start)).min()
        };
        match holders.iter_mut().find_map(|places| Some((room_in(places)?, places))) {
            Some((start, places)) => places.push(Place { slot, start }),
            None => holders.push(vec![Place { slot, start: 0 }]),
        }
    }

    let builder = Builder::before(function.after_allocas());
    for places in holders.iter().filter(|places| places.len() > 1) {
        let members = || places.iter().map(|place| slots[place.slot].0);
        let (byte, bytes) = (builder.context().int(8), slots[places[0].slot].1);
        let alignment = members().map(Value::alignment).max().expect("a slot");
        let shared = builder.entry_alloca(byte.array(bytes), alignment).named("shared");
        members().flat_map(markers_of).for_each(Value::erase);
        let builder = Builder::before(function.after_allocas());
        let addresses: Vec<_> =
            places.iter().map(|it| builder.byte_offset(shared, builder.int(64, it.start))).collect();
        members().zip(addresses).for_each(|(slot, address)| slot.replace_with(address));
    }
}
