//! Dynamic programming, a heap and bit sets, in arrays on the stack.
#![no_std]

include!("../entry.rs");

use core::{cmp::Reverse, mem::MaybeUninit};

struct Heap<T, const N: usize> { items: [MaybeUninit<T>; N], length: usize }

impl<T: Ord + Copy, const N: usize> Heap<T, N> {
    fn items(&mut self) -> &mut [T] {
        // SAFETY: the first `length` items are initialised.
        unsafe { core::slice::from_raw_parts_mut(self.items.as_mut_ptr().cast(), self.length) }
    }

    fn push(&mut self, item: T) {
        self.items[self.length].write(item);
        self.length += 1;
        let (mut at, items) = (self.length - 1, self.items());
        while at > 0 && items[at] > items[(at - 1) / 2] {
            items.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }

    fn pop(&mut self) -> Option<T> {
        let last = *self.items().last()?;
        let top = core::mem::replace(&mut self.items()[0], last);
        self.length -= 1;
        let (mut at, items) = (0, self.items());
        while let Some(child) = (2 * at + 1..items.len().min(2 * at + 3)).max_by_key(|&it| items[it]).filter(|&it| items[it] > items[at]) {
            items.swap(at, child);
            at = child;
        }
        Some(top)
    }
}

fn edit_distance(a: &[u8], b: &[u8]) -> usize {
    let mut row: [usize; 33] = core::array::from_fn(|at| at);
    for (i, x) in a.iter().enumerate() {
        let mut diagonal = core::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.iter().enumerate() {
            let best = (diagonal + usize::from(x % 4 != y % 4)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = core::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}

fn queens(size: u32, columns: u32, left: u32, right: u32) -> u64 {
    let free = (0..size).map(|at| 1 << at).filter(|bit| (columns | left | right) & bit == 0);
    if columns.count_ones() == size { 1 } else { free.map(|bit| queens(size, columns | bit, (left | bit) << 1, (right | bit) >> 1)).sum() }
}

#[repr(C, packed)]
#[derive(Clone, Copy)]
struct Header { kind: u8, length: u32, stamp: u64, port: u16 }

fn run(input: &Input, out: &mut Output) {
    let (mut costs, mut heap) = ([u16::MAX; 64], Heap::<_, 256> { items: [MaybeUninit::uninit(); 256], length: 0 });
    heap.push(Reverse((0u16, 0i8, 0i8)));
    while let Some(Reverse((cost, x, y))) = heap.pop() {
        let at = (8 * y + x) as usize;
        if cost < costs[at] {
            costs[at] = cost;
            let near = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)].into_iter();
            near.filter(|(x, y)| (0..8).contains(x) && (0..8).contains(y)).for_each(|(x, y)| heap.push(Reverse((cost + u16::from(input.bytes[at]), x, y))));
        }
    }
    costs.iter().step_by(3).for_each(|&cost| out.push(cost.into()));
    out.push(edit_distance(&input.bytes[..20 + input.bytes[0] as usize % 12], &input.bytes[32..]) as u64);
    out.push(queens(4 + input.words[0] % 3, 0, 0, 0));

    let mut bytes = input.bytes;
    bytes.copy_within(5..40, input.bytes[1] as usize % 20);
    // SAFETY: any 15 bytes are a header.
    let header = unsafe { bytes[input.bytes[2] as usize % 40..].as_ptr().cast::<Header>().read_unaligned() };
    out.push(header.stamp ^ u64::from(header.length) ^ u64::from(header.port) ^ u64::from(header.kind));
}
