//! SHA-256, SipHash through the Hash trait, and an open-addressing table.
#![no_std]

include!("../entry.rs");

use core::hash::{Hash, Hasher};

const ROUNDS: [u32; 64] = {
    let (mut table, mut at) = ([0x428a2f98u32; 64], 1);
    while at < 64 {
        table[at] = table[at - 1].wrapping_mul(0x9e3779b1).rotate_left(7);
        at += 1;
    }
    table
};

fn compress(state: &mut [u32; 8], block: &[u8; 64]) {
    let mut w = [0; 64];
    w.iter_mut().zip(block.chunks_exact(4)).for_each(|(word, four)| *word = u32::from_be_bytes(four.try_into().unwrap()));
    for at in 16..64 {
        let (x, y) = (w[at - 15], w[at - 2]);
        let mixed = (x.rotate_right(7) ^ x.rotate_right(18) ^ x >> 3).wrapping_add(y.rotate_right(17) ^ y.rotate_right(19) ^ y >> 10);
        w[at] = w[at - 16].wrapping_add(w[at - 7]).wrapping_add(mixed);
    }
    let mut v = *state;
    for (word, round) in w.into_iter().zip(ROUNDS) {
        let [a, b, c, d, e, f, g, h] = v;
        let terms = [h, e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25), e & f ^ !e & g, round, word];
        let first = terms.into_iter().fold(0, u32::wrapping_add);
        let second = (a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22)).wrapping_add(a & b ^ a & c ^ b & c);
        v = [first.wrapping_add(second), a, b, c, d.wrapping_add(first), e, f, g];
    }
    state.iter_mut().zip(v).for_each(|(old, new)| *old = old.wrapping_add(new));
}

#[derive(Hash, PartialEq, Clone, Copy)]
struct Key { tag: [u8; 3], number: Option<u16> }

#[allow(deprecated)]
fn slot_of(key: &Key) -> usize {
    let mut hasher = core::hash::SipHasher::new();
    key.hash(&mut hasher);
    hasher.finish() as usize
}

fn run(input: &Input, out: &mut Output) {
    let mut state = input.words[..8].try_into().unwrap();
    compress(&mut state, &input.bytes);
    state.into_iter().for_each(|word| out.push(word.into()));

    let mut table: [Option<(Key, u32)>; 23] = [None; 23];
    for four in input.bytes.chunks(4) {
        let key = Key { tag: [four[0] % 2, four[1] % 2, 7], number: (four[2] > 99).then_some(u16::from(four[3] % 2)) };
        let free = (0..23).map(|step| (slot_of(&key) % 23 + step) % 23).find(|&at| table[at].is_none_or(|it| it.0 == key));
        table[free.unwrap()].get_or_insert((key, 0)).1 += 1;
    }
    table.iter().for_each(|slot| out.push(slot.map_or(0, |(_, count)| count.into())));
}
