//! A function's control flow, as the work-items that wait for each other see it.
//!
//! A *site* is a call at which they wait. The graph differs from the function's own in two ways:
//! - A loop's back edges pass through one node, its latch. Lanes that take different ones meet there, and lanes on
//!   different trips of a loop have not met.
//! - It lacks the edges by which a work-item drops out: to a panic, or to where no site is ahead while one is on
//!   another side. Those that stay do not wait for it.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::{
    analysis::graph::{BlockGraph, Edges, LoopNest, Tree, components, dominators, reached, reversed},
    ir::{Function, Opcode, Value},
};

/// The nodes are the blocks, then a latch for each, then the end.
pub struct Flow<'ir> {
    pub graph: BlockGraph<'ir>,
    pub loops: LoopNest,
    /// For each block, in order.
    pub sites: Vec<Vec<Value<'ir>>>,
    /// For each block, whether it leads to a site or holds one.
    pub has_site_ahead: Vec<bool>,
    /// For each block, whether it leads to a `ret` or holds one.
    pub may_return: Vec<bool>,
    /// For each block, whether it is the header of a loop that holds a site.
    pub loop_waits: Vec<bool>,
    pub successors: Edges,
    /// Post-dominators: a node's parent is where all ways from it first meet.
    pub meetings: Tree,
    /// The fewest sites on a way from each node to the end, its own included.
    pub distances: Vec<usize>,
}

impl<'ir> Flow<'ir> {
    pub fn new(function: Function<'ir>, is_site: impl Fn(Value<'ir>) -> bool) -> Self {
        let graph = BlockGraph::new(function);
        let sites: Vec<Vec<_>> =
            graph.blocks.iter().map(|block| block.instructions().filter(|&it| is_site(it)).collect()).collect();
        let with_sites = || graph.nodes().filter(|&node| !sites[node].is_empty());
        let returns = graph.nodes().filter(|&node| graph.blocks[node].terminator().is(Opcode::Ret));
        let has_site_ahead = reached(&graph.predecessors, with_sites());
        let may_return = reached(&graph.predecessors, returns);
        let loops = LoopNest::new(&graph);
        let loop_waits = loops.around(with_sites());

        let successors = staying_edges(&graph, &has_site_ahead, &may_return);
        let (predecessors, end) = (reversed(&successors), successors.len() - 1);
        let distances = least_sums(&predecessors, [end], |node| sites.get(node).map_or(0, |it| it.len() as u64));
        let distances = distances.into_iter().map(|sum| sum.unwrap_or(0) as usize).collect();
        let meetings = dominators(&predecessors, end);
        Self { graph, loops, sites, has_site_ahead, may_return, loop_waits, successors, meetings, distances }
    }

    pub fn is_block(&self, node: usize) -> bool {
        node < self.graph.blocks.len()
    }

    pub fn site_count(&self, node: usize) -> usize {
        self.sites.get(node).map_or(0, Vec::len)
    }

    /// The block that work-items at `node` are in, or enter next. `None` at the end.
    pub fn block_at(&self, node: usize) -> Option<usize> {
        (node + 1 < self.successors.len()).then(|| node % self.graph.blocks.len())
    }

    /// Whether the ways from `node` can differ in how many sites they pass before they meet.
    pub fn is_uneven(&self, node: usize) -> bool {
        let starts_a_trip = !self.is_block(node) && self.block_at(node).is_some_and(|header| self.loop_waits[header]);
        let is_shortest = |&next: &usize| self.distances[node] == self.distances[next] + self.site_count(node);
        starts_a_trip || !self.successors[node].iter().all(is_shortest)
    }

    /// Whether a work-item can leave the graph at this block for code that returns.
    pub fn has_early_exit(&self, block: usize) -> bool {
        let sides = || self.graph.successors[block].iter();
        sides().any(|&next| self.has_site_ahead[next])
            && sides().any(|&next| !self.has_site_ahead[next] && self.may_return[next])
    }
}

fn staying_edges(graph: &BlockGraph<'_>, has_site_ahead: &[bool], may_return: &[bool]) -> Edges {
    let (first_latch, end) = (graph.blocks.len(), 2 * graph.blocks.len());
    let mut edges = vec![Vec::new(); end + 1];
    for node in graph.nodes() {
        let sides = &graph.successors[node];
        let stays = if sides.iter().any(|&next| has_site_ahead[next]) { has_site_ahead } else { may_return };
        for &next in sides.iter().filter(|&&next| stays[next]) {
            if next > node {
                edges[node].push(next);
            } else {
                edges[node].push(first_latch + next);
                edges[first_latch + next] = vec![next];
            }
        }
        if edges[node].is_empty() {
            edges[node].push(end);
        }
    }
    // A loop that is left with no way out gets one at its latch, where the lanes of each trip meet anyway.
    let (groups, group_of) = components(&edges);
    for (number, group) in groups.iter().enumerate().filter(|(_, group)| group.len() > 1) {
        if group.iter().flat_map(|&node| &edges[node]).all(|&next| group_of[next] == number) {
            edges[first_latch + group.iter().min().expect("a header")].push(end);
        }
    }
    edges
}

/// For each node, the least sum of weights on a way from one of `starts` to it.
pub fn least_sums(
    edges: &Edges,
    starts: impl IntoIterator<Item = usize>,
    weight: impl Fn(usize) -> u64,
) -> Vec<Option<u64>> {
    let mut sums = vec![None; edges.len()];
    let mut pending: BinaryHeap<_> = starts.into_iter().map(|node| Reverse((weight(node), node))).collect();
    while let Some(Reverse((sum, node))) = pending.pop() {
        if sums[node].is_none() {
            sums[node] = Some(sum);
            pending.extend(edges[node].iter().map(|&next| Reverse((sum.saturating_add(weight(next)), next))));
        }
    }
    sums
}
