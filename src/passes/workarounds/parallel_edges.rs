//! IGC aborts on a phi that has several edges from one block. They go through a block of their own.

use crate::{
    ir::{Block, Map, Module},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let blocks: Vec<_> = module.definitions().into_iter().flat_map(|function| function.blocks()).collect();
    blocks.into_iter().for_each(merge_parallel_edges);
}

fn merge_parallel_edges(block: Block<'_>) {
    let (terminator, successors) = (block.terminator(), block.successors());
    if successors.len() < 2 || terminator.is_call_site() {
        return;
    }
    let mut edges: Map<_, Vec<_>> = Map::default();
    successors.iter().enumerate().for_each(|(index, &target)| edges.entry(target).or_default().push(index));
    for target in successors {
        if let Some(edges) = edges.remove(&target).filter(|edges| edges.len() > 1 && !target.phis().is_empty()) {
            block.split_edges(edges, target, "junction");
        }
    }
}
