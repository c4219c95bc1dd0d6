//! Tools for the steps that rearrange a function's blocks.

use crate::ir::{Block, Builder, Function, Map, Opcode, Set, Use, Value};

pub struct Predecessors<'ir>(Map<Block<'ir>, Vec<Block<'ir>>>);

impl<'ir> Predecessors<'ir> {
    pub fn new(function: Function<'ir>) -> Self {
        let mut lists: Map<_, Vec<_>> = Map::default();
        for block in function.blocks() {
            block.successors().into_iter().for_each(|next| lists.entry(next).or_default().push(block));
        }
        Self(lists)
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
            let earlier = self.0.get(&block).into_iter().flatten().copied();
            pending.extend(earlier.filter(|&earlier| may_pass(earlier) && found.insert(earlier)));
        }
        found
    }
}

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
