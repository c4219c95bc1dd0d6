//! The places where a work-item is to leave its own code for a hub, and the values that it has to take along.

use crate::{
    analysis::{
        control_flow::Predecessors,
        graph::{BlockGraph, Tree, dominators},
    },
    ir::{Block, Builder, Function, Map, Set, Value},
    rebuild::slots::distant_uses,
};

/// An edge that is the only one out of a block and the only one into the next.
pub struct Cut<'ir> {
    pub jump: Value<'ir>,
    pub rest: Block<'ir>,
    /// The call that comes just before, if this is a site's cut.
    pub site: Option<Value<'ir>>,
    /// What is defined before the cut and used after it.
    pub live: Vec<Value<'ir>>,
    /// A block that is passed on every way into the tangle. Its values, and earlier ones, stay in reach.
    gate: usize,
}

pub struct Cutter<'ir> {
    function: Function<'ir>,
    /// As it was before any cut.
    graph: BlockGraph<'ir>,
    dominators: Tree,
    values: Vec<(Value<'ir>, usize)>,
    cuts: Vec<Cut<'ir>>,
}

impl<'ir> Cutter<'ir> {
    pub fn new(function: Function<'ir>) -> Self {
        let graph = BlockGraph::new(function);
        let of_block = |node: usize| graph.blocks[node].instructions().map(move |value| (value, node));
        let values = graph.nodes().flat_map(of_block).filter(|(value, _)| value.is_used()).collect();
        Self { function, dominators: dominators(&graph.successors, 0), graph, values, cuts: Vec::new() }
    }

    /// The gate of a tangle that is entered from these blocks.
    pub fn gate(&self, sources: impl Iterator<Item = Block<'ir>>) -> usize {
        self.dominators.common_ancestor(sources.filter_map(|block| self.graph.number(block))).unwrap_or(0)
    }

    /// Gives the cut's number. Edges are cut before any site, which moves the end of its block.
    pub fn cut_edge(&mut self, from: Block<'ir>, to: Block<'ir>, gate: usize) -> usize {
        let rest = to.insert_before("joined.next");
        let detour = rest.insert_before("join");
        let (builder, branch) = (Builder::at_end(rest), from.terminator());
        builder.jump(to);
        builder.move_to_end(detour);
        for (index, _) in branch.successors().into_iter().enumerate().filter(|&(_, side)| side == to) {
            branch.set_successor(index, detour);
        }
        for phi in to.phis() {
            let mut indices = (0..phi.operand_count()).filter(|&index| phi.incoming_block(index) == from);
            let first = indices.next().expect("a value for each edge");
            let repeated: Vec<_> = indices.collect();
            phi.set_incoming_block(first, rest);
            repeated.into_iter().rev().for_each(|index| phi.remove_incoming(index));
        }
        self.add(Cut { jump: builder.jump(rest), rest, site: None, live: Vec::new(), gate })
    }

    pub fn cut_after(&mut self, site: Value<'ir>, gate: usize) -> usize {
        let rest = Block::split_off_tail(site.next().expect("a call that is no terminator"), "joined.next");
        self.add(Cut { jump: site.block().terminator(), rest, site: Some(site), live: Vec::new(), gate })
    }

    fn add(&mut self, cut: Cut<'ir>) -> usize {
        self.cuts.push(cut);
        self.cuts.len() - 1
    }

    /// Finds what is live at each cut.
    pub fn finish(mut self) -> Vec<Cut<'ir>> {
        let predecessors = Predecessors::new(self.function);
        let cut_before: Map<_, usize> = self.cuts.iter().map(|cut| cut.rest).zip(0..).collect();
        let first_gate = self.dominators.common_ancestor(self.cuts.iter().map(|cut| cut.gate)).unwrap_or(0);
        for &(value, node) in self.values.iter().filter(|(_, node)| !self.dominators.covers(*node, first_gate)) {
            let is_later = |block: Block<'ir>| block != value.block();
            let uses: Set<_> = distant_uses(value).into_iter().map(|(_, block)| block).collect();
            for block in predecessors.leading_to(uses, is_later) {
                let cut = cut_before.get(&block).map(|&number| &mut self.cuts[number]);
                cut.filter(|cut| !self.dominators.covers(node, cut.gate))
                    .into_iter()
                    .for_each(|cut| cut.live.push(value));
            }
        }
        self.cuts
    }
}
