//! Union-find, a binary heap and shortest paths, on arrays of small structs.
#![no_std]

include!("../entry.rs");

use core::cmp::Reverse;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Edge { weight: u16, from: u8, to: u8, toll: bool }

struct Heap<T, const N: usize> { items: [Option<T>; N], length: usize }

impl<T: Ord + Copy, const N: usize> Heap<T, N> {
    fn push(&mut self, item: T) {
        let mut at = self.length;
        self.items[at] = Some(item);
        self.length += 1;
        while at > 0 && self.items[(at - 1) / 2] < self.items[at] {
            self.items.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }

    fn pop(&mut self) -> Option<T> {
        self.length = self.length.checked_sub(1)?;
        self.items.swap(0, self.length);
        let (top, mut at) = (self.items[self.length].take(), 0);
        while let Some(child) = (2 * at + 1..self.length.min(2 * at + 3)).max_by_key(|&child| self.items[child]) {
            if self.items[child] <= self.items[at] {
                break;
            }
            self.items.swap(at, child);
            at = child;
        }
        top
    }
}

fn root(parents: &mut [u8], node: u8) -> u8 {
    if parents[node as usize] != node {
        parents[node as usize] = root(parents, parents[node as usize]);
    }
    parents[node as usize]
}

fn run(input: &Input, output: &mut Output) {
    let mut edges: [Edge; 21] = core::array::from_fn(|at| {
        let [a, b, c] = input.bytes[3 * at..][..3] else { unreachable!() };
        Edge { weight: u16::from(a) * 3, from: b % 10, to: c % 10, toll: c > 200 }
    });
    edges.sort_unstable_by_key(|edge| (edge.toll, Reverse(edge.weight), edge.from, edge.to));
    edges.rotate_left(input.words[0] as usize % 21);
    let mut parents: [u8; 10] = core::array::from_fn(|at| at as u8);
    for edge in edges.iter().rev() {
        let (a, b) = (root(&mut parents, edge.from), root(&mut parents, edge.to));
        if a != b {
            parents[a as usize] = b;
            output.push(edge.weight.into());
        }
    }
    let (mut best, mut heap) = ([None; 10], Heap::<_, 32> { items: [None; 32], length: 0 });
    heap.push((Reverse(0u32), 0u8));
    while let Some((Reverse(cost), node)) = heap.pop() {
        if best[node as usize].is_none() {
            best[node as usize] = Some(cost);
            edges.iter().filter(|edge| edge.from == node).for_each(|edge| heap.push((Reverse(cost + u32::from(edge.weight)), edge.to)));
        }
    }
    best.iter().for_each(|cost| output.push(cost.map_or(u64::MAX, u64::from)));
}
