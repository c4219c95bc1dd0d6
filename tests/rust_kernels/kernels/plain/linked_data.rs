//! Lists and trees of references, on the stack and in a buffer.
#![no_std]

include!("../entry.rs");

use core::cell::{Cell, RefCell};

struct Node<'a> { key: u32, children: [Cell<Option<&'a Node<'a>>>; 2] }

impl<'a> Node<'a> {
    fn insert(&self, new: &'a Node<'a>) {
        let link = &self.children[usize::from(new.key > self.key)];
        match link.get() { Some(child) => child.insert(new), None => link.set(Some(new)) }
    }

    fn visit(&self, depth: u64, visitor: &mut impl FnMut(u32, u64)) {
        if let Some(left) = self.children[0].get() { left.visit(depth + 1, visitor) }
        visitor(self.key, depth);
        if let Some(right) = self.children[1].get() { right.visit(depth + 1, visitor) }
    }
}

struct Scope<'a> { value: &'a u8, outer: Option<&'a Scope<'a>> }

fn nest(bytes: &[u8], outer: Option<&Scope>) -> u64 {
    let Some((first, rest)) = bytes.split_first() else {
        return core::iter::successors(outer, |scope| scope.outer).fold(0, |all, scope| all << 7 ^ u64::from(*scope.value));
    };
    let halved = first / 2;
    nest(rest, Some(&Scope { value: if first % 2 == 0 { first } else { &halved }, outer })) + 1
}

struct Link { value: u64, next: Option<&'static mut Link> }

fn run(input: &Input, out: &mut Output) {
    // SAFETY: the output has room for eight links, which are cleared before anything else is written.
    let links: &mut [Link; 8] = unsafe { &mut *out.words.as_mut_ptr().cast() };
    let mut list = None;
    for (link, &value) in links.iter_mut().zip(&input.longs) {
        *link = Link { value, next: list.take() };
        list = Some(link);
    }
    let mut digest = 0u64;
    while let Some(link) = list {
        digest = digest.rotate_left(5) ^ link.value;
        list = link.next.take();
    }
    out.push(digest);

    let nodes = input.words.map(|key| Node { key, children: Default::default() });
    nodes[1..].iter().for_each(|node| nodes[0].insert(node));
    let deepest = RefCell::new(0);
    nodes[0].visit(0, &mut |key, depth| {
        deepest.replace_with(|deepest| depth.max(*deepest));
        out.push(u64::from(key) + depth);
    });
    out.push(*deepest.borrow());
    out.push(nest(&input.bytes[..9], None));
}
