//! The shapes of control flow that SPIR-V or IGC does not take.

use crate::ir::{Block, Builder, Function, Map, Set};

pub fn mend(function: Function<'_>) {
    function.blocks().collect::<Vec<_>>().into_iter().for_each(merge_parallel_edges);
    order_blocks(function);
}

/// IGC aborts on a phi that has several edges from one block. They go through a block of their own.
fn merge_parallel_edges(block: Block<'_>) {
    let (terminator, successors) = (block.terminator(), block.successors());
    if successors.len() < 2 || terminator.is_call_site() {
        return;
    }
    let mut edges: Map<_, Vec<_>> = Map::default();
    successors.iter().enumerate().for_each(|(index, &target)| edges.entry(target).or_default().push(index));
    for target in successors {
        let Some(edges) = edges.remove(&target).filter(|edges| edges.len() > 1 && !target.phis().is_empty()) else {
            continue;
        };
        let junction = target.insert_before("junction");
        Builder::at_end(junction).jump(target);
        edges.into_iter().for_each(|edge| terminator.set_successor(edge, junction));
        for phi in target.phis() {
            let entries: Vec<_> = (0..phi.operand_count()).filter(|&at| phi.incoming_block(at) == block).collect();
            phi.set_incoming_block(entries[0], junction);
            entries[1..].iter().rev().for_each(|&entry| phi.remove_incoming(entry));
        }
    }
}

/// SPIR-V lists a block after those that dominate it. That holds if each comes after one of its predecessors.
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
