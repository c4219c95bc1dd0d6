//! Where work-items may be apart, if they need not wait equally often.

use crate::{
    analysis::uniformity::{Flow, Regions, Uniformity},
    ir::Block,
};

pub struct Forks<'ir> {
    pub flow: Flow<'ir>,
    varying: Vec<usize>,
}

impl<'ir> Forks<'ir> {
    /// A flow with no sites keeps the edges to a return.
    pub fn new(flow: Flow<'ir>, uniformity: &Uniformity<'ir>) -> Self {
        // The branch itself counts as uniform wherever its sides wait unequally often, so its condition is asked.
        let varies = |&node: &usize| {
            flow.successors[node].len() > 1 && uniformity.varies(flow.graph.blocks[node].terminator().operand(0))
        };
        Self { varying: flow.graph.nodes().filter(varies).collect(), flow }
    }

    /// The blocks between a varying branch and the node where its sides meet, for those nodes that `counts` accepts.
    pub fn blocks_apart(&self, counts: impl Fn(usize) -> bool) -> Vec<Block<'ir>> {
        let (flow, mut blocks) = (&self.flow, Vec::new());
        let mut regions = Regions::new(flow);
        for &fork in self.varying.iter().filter(|&&fork| flow.meetings.parent(fork).is_some_and(&counts)) {
            regions.add(flow, fork, |node| blocks.extend(flow.graph.blocks.get(node)));
        }
        blocks
    }
}
