//! SPIR-V lists a block after those that dominate it. That holds if each comes after one of its predecessors.

use crate::{
    ir::{Function, Module, Set},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    module.definitions().into_iter().for_each(order_blocks);
}

fn order_blocks(function: Function<'_>) {
    let mut reached: Set<_> = [function.entry()].into_iter().collect();
    let is_ordered = function.blocks().all(|block| {
        let was_reached = reached.contains(&block);
        reached.extend(block.successors());
        was_reached
    });
    if !is_ordered {
        function.blocks_in_dominance_order().windows(2).for_each(|pair| pair[1].move_after(pair[0]));
    }
}
