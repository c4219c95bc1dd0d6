//! Which blocks lead to which.

use std::cell::OnceCell;

use super::call_graph::cycles;
use crate::ir::{Block, Function, Map, Set};

pub struct Predecessors<'ir>(Map<Block<'ir>, Vec<Block<'ir>>>);

impl<'ir> Predecessors<'ir> {
    pub fn new(function: Function<'ir>) -> Self {
        let mut lists: Map<_, Vec<_>> = Map::default();
        for block in function.blocks() {
            block.successors().into_iter().for_each(|next| lists.entry(next).or_default().push(block));
        }
        Self(lists)
    }

    pub fn of(&self, block: Block<'ir>) -> &[Block<'ir>] {
        self.0.get(&block).map_or(&[], Vec::as_slice)
    }

    /// `goals`, and the blocks that lead to one through blocks that `may_pass` accepts.
    pub fn leading_to(
        &self,
        goals: impl IntoIterator<Item = Block<'ir>>,
        may_pass: impl Fn(Block<'ir>) -> bool,
    ) -> Set<Block<'ir>> {
        let mut pending: Vec<_> = goals.into_iter().collect();
        let mut found: Set<_> = pending.iter().copied().collect();
        while let Some(block) = pending.pop() {
            let earlier = self.of(block).iter().copied();
            pending.extend(earlier.filter(|&earlier| may_pass(earlier) && found.insert(earlier)));
        }
        found
    }
}

/// The blocks of a function that can run more than once, found when first asked for.
pub struct Loops<'ir> {
    function: Function<'ir>,
    blocks: OnceCell<Set<Block<'ir>>>,
}

impl<'ir> Loops<'ir> {
    pub fn new(function: Function<'ir>) -> Self {
        Self { function, blocks: OnceCell::new() }
    }

    pub fn contains(&self, block: Block<'ir>) -> bool {
        let find = || {
            let blocks: Vec<_> = self.function.blocks().collect();
            cycles(&blocks, Block::successors).into_iter().flatten().collect()
        };
        self.blocks.get_or_init(find).contains(&block)
    }
}

/// `starts`, and the blocks that follow those that `goes_on` accepts.
pub fn reached<'ir>(
    starts: impl IntoIterator<Item = Block<'ir>>,
    goes_on: impl Fn(Block<'ir>) -> bool,
) -> Set<Block<'ir>> {
    let (mut found, mut pending) = (Set::default(), Vec::from_iter(starts));
    while let Some(block) = pending.pop() {
        if found.insert(block) && goes_on(block) {
            pending.extend(block.successors());
        }
    }
    found
}
