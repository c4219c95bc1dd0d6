//! Statics that point at each other: into the middle, forwards, and in cycles.
#![no_std]

include!("../entry.rs");

use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

struct State { name: &'static str, accepts: bool, next: [&'static State; 2] }

static EVEN: State = State { name: "even", accepts: true, next: [&EVEN, &ODD] };
static ODD: State = State { name: "odd", accepts: false, next: [&THIRD, &EVEN] };
static THIRD: State = State { name: "third", accepts: false, next: [&ODD, &THIRD] };

enum Tree { Leaf(u32), Fork(&'static Tree, &'static Tree) }

static TREE: Tree = Tree::Fork(&Tree::Fork(&Tree::Leaf(3), &LATER), &Tree::Leaf(11));
static LATER: Tree = Tree::Fork(&Tree::Leaf(5), &Tree::Leaf(7));

static PRIMES: [u32; 8] = [2, 3, 5, 7, 11, 13, 17, 19];
static PICKS: [&u32; 3] = [&PRIMES[5], &PRIMES[0], &PRIMES[7]];
static PARTS: [&[u32]; 3] = [PRIMES.split_at(3).1, &[], PRIMES.split_at(2).0];
static CURSOR: AtomicPtr<u32> = AtomicPtr::new(&PRIMES[4] as *const u32 as *mut u32);

fn weigh(tree: &Tree, path: u32) -> u32 {
    match tree {
        Tree::Leaf(weight) => weight * (path & 15),
        Tree::Fork(left, right) => weigh(left, path >> 1) + 2 * weigh(right, path >> 2),
    }
}

fn run(input: &Input, out: &mut Output) {
    for &word in &input.words[..8] {
        let state = (0..32).fold(&EVEN, |state, bit| state.next[(word >> bit & 1) as usize]);
        out.push(u64::from(state.name.as_bytes()[1]) + u64::from(state.accepts) + u64::from(core::ptr::eq(state, &ODD)));
        out.push(weigh(&TREE, word).into());
        out.push((*PICKS[word as usize % 3] + PARTS[word as usize % 3].iter().sum::<u32>()).into());
    }
    // SAFETY: the pointer is to an element of `PRIMES`.
    out.push(unsafe { *CURSOR.fetch_update(Relaxed, Relaxed, Some).unwrap() }.into());
}
