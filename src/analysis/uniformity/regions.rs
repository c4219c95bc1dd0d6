//! Where work-items are apart: the nodes between a branch that they take differently and the node where they meet.
//!
//! Regions that overlap become one. It still has one exit, the later of the two, so a walk that comes upon a known
//! region goes on from there. That way each node is visited once, however deep the branches nest.

use super::flow::Flow;

pub struct Regions {
    /// The next node on the way to the one that stands for the region.
    links: Vec<Option<usize>>,
    /// For the nodes that stand for a region.
    facts: Vec<Region>,
}

#[derive(Clone, Copy, Default)]
pub struct Region {
    /// One of its nodes, which names it until the next change.
    pub id: usize,
    /// The node that all ways out lead to. It is not in the region.
    pub exit: usize,
    pub has_site: bool,
    /// Whether work-items may have passed different numbers of sites when they reach the exit.
    pub is_uneven: bool,
}

impl Regions {
    pub fn new(flow: &Flow<'_>) -> Self {
        Self { links: vec![None; flow.successors.len()], facts: vec![Region::default(); flow.successors.len()] }
    }

    /// Adds what follows the branch at the end of `block`, and tells `on_new` of each node that was in no region.
    pub fn add(&mut self, flow: &Flow<'_>, block: usize, on_new: impl FnMut(usize)) -> Option<Region> {
        let id = self.flood(flow, flow.successors[block].clone(), flow.meetings.parent(block)?, on_new)?;
        self.facts[id].is_uneven |= flow.is_uneven(block);
        Some(self.facts[id])
    }

    /// Moves the exit of the region that holds `node` on, to the first later meeting point that `is_exit` accepts.
    pub fn extend(&mut self, flow: &Flow<'_>, node: usize, is_exit: impl Fn(usize) -> bool) {
        while let Some(region) = self.of(node).filter(|region| !is_exit(region.exit)) {
            let Some(later) = flow.meetings.parent(region.exit) else { return };
            let added = self.flood(flow, vec![region.exit], later, |_| {}).expect("the old exit");
            let own = self.of(node).expect("a region").id;
            self.unite(flow, own, added);
        }
    }

    pub fn of(&mut self, mut node: usize) -> Option<Region> {
        while let Some(next) = self.links[node].filter(|&next| next != node) {
            self.links[node] = self.links[next];
            node = self.links[node]?;
        }
        self.links[node].map(|id| self.facts[id])
    }

    fn flood(
        &mut self,
        flow: &Flow<'_>,
        mut pending: Vec<usize>,
        exit: usize,
        mut on_new: impl FnMut(usize),
    ) -> Option<usize> {
        let mut whole = None;
        while let Some(node) = pending.pop() {
            let part = match self.of(node) {
                _ if node == exit => continue,
                Some(known) if Some(known.id) == whole => continue,
                Some(known) => {
                    pending.extend((flow.meetings.depth(known.exit) > flow.meetings.depth(exit)).then_some(known.exit));
                    known.id
                }
                None => {
                    let (has_site, is_uneven) = (flow.site_count(node) > 0, flow.is_uneven(node));
                    (self.links[node], self.facts[node]) = (Some(node), Region { id: node, exit, has_site, is_uneven });
                    pending.extend(&flow.successors[node]);
                    on_new(node);
                    node
                }
            };
            let id = *whole.get_or_insert(part);
            self.unite(flow, id, part);
        }
        whole
    }

    fn unite(&mut self, flow: &Flow<'_>, id: usize, other: usize) {
        let (kept, joined) = (self.facts[id], self.facts[other]);
        self.links[other] = Some(id);
        self.facts[id] = Region {
            id,
            exit: std::cmp::min_by_key(kept.exit, joined.exit, |&exit| flow.meetings.depth(exit)),
            has_site: kept.has_site || joined.has_site,
            is_uneven: kept.is_uneven || joined.is_uneven,
        };
    }
}
