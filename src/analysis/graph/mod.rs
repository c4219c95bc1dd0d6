//! A function's blocks as numbered nodes, and the trees over them: dominators and the nesting of loops.

mod dominators;
mod loops;
mod tree;

pub use self::{dominators::dominators, loops::LoopNest, tree::Tree};
use crate::ir::{Block, Function, Map};

/// For each node, the nodes that it has an edge to.
pub type Edges = Vec<Vec<usize>>;

/// The blocks that the entry reaches. An edge leads to a higher number, unless it closes a cycle.
pub struct BlockGraph<'ir> {
    pub blocks: Vec<Block<'ir>>,
    /// Each listed once, in rising order.
    pub successors: Edges,
    pub predecessors: Edges,
    numbers: Map<Block<'ir>, usize>,
}

impl<'ir> BlockGraph<'ir> {
    pub fn new(function: Function<'ir>) -> Self {
        let blocks = function.blocks_in_dominance_order();
        let numbers: Map<_, _> = blocks.iter().copied().zip(0..).collect();
        let successors_of = |block: &Block<'ir>| {
            let mut list: Vec<_> = block.successors().iter().map(|next| numbers[next]).collect();
            list.sort_unstable();
            list.dedup();
            list
        };
        let successors: Edges = blocks.iter().map(successors_of).collect();
        Self { predecessors: reversed(&successors), blocks, successors, numbers }
    }

    pub fn nodes(&self) -> std::ops::Range<usize> {
        0..self.blocks.len()
    }

    /// `None` for a block that cannot run.
    pub fn number(&self, block: Block<'ir>) -> Option<usize> {
        self.numbers.get(&block).copied()
    }
}

pub fn reversed(edges: &Edges) -> Edges {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        targets.iter().for_each(|&to| reversed[to].push(from));
    }
    reversed
}

/// For each node, whether it is one of `starts` or they lead to it.
pub fn reached(edges: &Edges, starts: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; edges.len()], Vec::from_iter(starts));
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            pending.extend(&edges[node]);
        }
    }
    reached
}

/// The groups of nodes that lead to each other, each after all that it leads to; and each node's group.
pub fn components(edges: &Edges) -> (Vec<Vec<usize>>, Vec<usize>) {
    let mut graph = petgraph::Graph::<(), ()>::new();
    let nodes: Vec<_> = edges.iter().map(|_| graph.add_node(())).collect();
    for (&from, targets) in nodes.iter().zip(edges) {
        graph.extend_with_edges(targets.iter().map(|&to| (from, nodes[to])));
    }
    let groups = petgraph::algo::kosaraju_scc(&graph).into_iter();
    let groups: Vec<Vec<_>> = groups.map(|group| group.iter().map(|node| node.index()).collect()).collect();
    let mut group_of = vec![0; edges.len()];
    for (number, group) in groups.iter().enumerate() {
        group.iter().for_each(|&node| group_of[node] = number);
    }
    (groups, group_of)
}
