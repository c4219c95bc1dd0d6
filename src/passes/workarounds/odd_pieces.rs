//! Keeps IGC from making integers such as `i24` and `i56`, most of which it gets wrong or aborts on.
//!
//! When IGC turns a stack slot into values, it cuts the slot wherever an access starts or ends. A word that is also
//! written as its first byte leaves an odd rest, and a load of the word then needs that rest as an integer. So such a
//! load is halved here, until each piece can only be cut in its middle. A short copy is too, since IGC turns its words
//! into loads. Copies also carry cuts from one slot to another.

use std::collections::BTreeSet;

use crate::{
    analysis::{
        accesses::addresses,
        slot_places::{Place, places},
    },
    ir::{Builder, Map, Module, Opcode, Set, Slot, Value},
    rebuild::memory::{Access, alignment_at},
    session::Session,
};

const WORD: u64 = 8;
const LONGEST_COPY: u64 = 64;

/// An access of a known length, with all the places at which it may start.
struct Window<'ir> {
    access: Value<'ir>,
    places: Vec<Place<'ir>>,
    length: u64,
    is_copy: bool,
}

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let places = places(module);
    let windows: Vec<_> = module.instructions().filter_map(|access| window(module, access, &places)).collect();
    let (mut cuts, mut users) = (Map::<_, BTreeSet<u64>>::default(), Map::<_, Vec<usize>>::default());
    for (number, window) in windows.iter().enumerate() {
        for &(slot, start) in &window.places {
            cuts.entry(slot).or_default().extend([start, start + window.length]);
            users.entry(slot).or_default().extend(window.may_be_halved().then_some(number));
        }
    }
    // A halving is a cut too. The slots whose cuts grew in one round have their windows looked at in the next.
    let mut pending: BTreeSet<_> = users.values().flatten().copied().collect();
    while !pending.is_empty() {
        let mut grown = Vec::new();
        for window in std::mem::take(&mut pending).into_iter().map(|number| &windows[number]) {
            let inner = window.cuts(&cuts);
            let mut made = halvings(window.length, &inner);
            made.extend(inner.into_iter().filter(|_| window.is_copy));
            for &(slot, start) in &window.places {
                let own = cuts.get_mut(&slot).expect("a slot with an access");
                grown.extend(made.iter().filter(|&cut| own.insert(start + cut)).map(|_| slot));
            }
        }
        let grown: Set<_> = grown.into_iter().collect();
        pending.extend(grown.iter().flat_map(|slot| &users[slot]));
    }
    for window in windows.iter().filter(|window| window.may_be_halved()) {
        let mut bounds = halvings(window.length, &window.cuts(&cuts));
        if !bounds.is_empty() {
            bounds.extend([0, window.length]);
            window.split(&Vec::from_iter(bounds));
        }
    }
}

/// Where to part an access, so that these cuts leave only pieces of 1, 2, 4 or 8 bytes in the words that they touch.
fn halvings(length: u64, cuts: &BTreeSet<u64>) -> BTreeSet<u64> {
    let mut bounds = BTreeSet::new();
    for &cut in cuts {
        for size in [WORD, WORD / 2] {
            let start = cut - cut % size;
            if cut % (size / 2) != 0 && start + size / 2 < length {
                bounds.extend([start, start + size / 2, start + size]);
            }
        }
    }
    bounds.retain(|&bound| 0 < bound && bound < length);
    bounds
}

impl<'ir> Window<'ir> {
    fn may_be_halved(&self) -> bool {
        let is_integer = self.access.is(Opcode::Load) && self.access.ty().int_bits().is_some();
        let is_plain = || !self.access.is_volatile() && self.access.ordering().is_none();
        (self.is_copy && self.length <= LONGEST_COPY) || (is_integer && is_plain() && self.length.is_power_of_two())
    }

    /// Those within it, from its start.
    fn cuts(&self, cuts: &Map<Value<'ir>, BTreeSet<u64>>) -> BTreeSet<u64> {
        let within =
            |&(slot, start): &Place<'ir>| cuts[&slot].range(start + 1..start + self.length).map(move |at| at - start);
        self.places.iter().flat_map(within).collect()
    }

    fn split(&self, bounds: &[u64]) {
        let (builder, whole) = (Builder::before(self.access), self.access);
        let pieces = bounds.windows(2).map(|pair| (pair[0], pair[1] - pair[0]));
        if self.is_copy {
            let known = |index| whole.int_attribute(Slot::Parameter(index), "align").unwrap_or(1);
            for (start, length) in pieces {
                let side = |index| {
                    (
                        builder.byte_offset(whole.operand(index), builder.int(64, start)),
                        alignment_at(known(index), start),
                    )
                };
                builder.copy_bytes(side(0), side(1), builder.int(64, length));
            }
            return whole.erase();
        }
        whole.replace_with(Access { builder: &builder, whole }.load_in_pieces(pieces));
    }
}

fn window<'ir>(module: Module<'ir>, access: Value<'ir>, all: &Map<Value<'ir>, Vec<Place<'ir>>>) -> Option<Window<'ir>> {
    let pointers = addresses(access).into_iter().map(|address| access.operand(address.index));
    let places: Vec<_> = pointers.filter_map(|pointer| all.get(&pointer)).flatten().copied().collect();
    places.first()?;
    let (length, is_copy) = match access.called_intrinsic() {
        Some(name) => (access.operand(2).as_unsigned()?, name == "llvm.memcpy" && access.operand(3).is_zero()),
        None => (module.store_size_of(access.accessed_type()), false),
    };
    (length > 0 && length <= u32::MAX.into()).then_some(Window { access, places, length, is_copy })
}

#[test]
fn a_word_is_halved_until_each_cut_is_in_a_middle() {
    let halved = |length, cuts: &[u64]| Vec::from_iter(halvings(length, &cuts.iter().copied().collect()));
    assert!(halved(8, &[4]).is_empty());
    assert_eq!(halved(8, &[2]), [4]);
    assert_eq!(halved(8, &[1]), [2, 4]);
    assert!(halved(4, &[2]).is_empty());
    assert_eq!(halved(4, &[3]), [2]);
    assert!(halved(2, &[1]).is_empty());
    assert_eq!(halved(24, &[8, 15]), [8, 12, 14, 16]);
}
