//! How many more times a work-item waits before it returns.
//!
//! All work-items of a group wait equally often. So if one side of a branch always leads to more waiting than the
//! other, they all take the same side, whatever the condition looks like. The lanes of a sub-group also
//! wait for each other equally often up to the group's next barrier, which tells more in a loop.

use super::flow::{Flow, least_sums};
use crate::{
    analysis::graph::{Edges, components, reversed},
    ir::Value,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count {
    fewest: u64,
    most: u64,
}

impl Count {
    pub const NONE: Self = Self { fewest: 0, most: 0 };
    pub const ONE: Self = Self { fewest: 1, most: 1 };
    pub const ANY: Self = Self { fewest: 0, most: u64::MAX };
}

/// The count from the start of each block, or `None` where a work-item can only stop.
pub struct Counts(Vec<Option<Count>>);

impl Counts {
    /// Counts up to a site that `is_last` accepts, and that one too.
    pub fn new<'ir>(
        flow: &Flow<'ir>,
        count_of_site: impl Fn(Value<'ir>) -> Count,
        is_last: impl Fn(Value<'ir>) -> bool,
    ) -> Self {
        let graph = &flow.graph;
        let last_sites: Vec<_> = flow.sites.iter().map(|sites| sites.iter().position(|&site| is_last(site))).collect();
        let goes_on =
            |node: usize| if last_sites[node].is_some() { Vec::new() } else { graph.successors[node].clone() };
        let successors: Edges = graph.nodes().map(goes_on).collect();
        // Work-items that wait and then never return may stand in for any that go on.
        let is_open = |node: usize| flow.has_site_ahead[node] && !flow.may_return[node];
        let own_count = |node: usize| {
            let counted = flow.sites[node].iter().take(last_sites[node].map_or(usize::MAX, |last| last + 1));
            counted.map(|&site| count_of_site(site)).fold(
                if is_open(node) { Count::ANY } else { Count::NONE },
                |sum, it| Count {
                    fewest: sum.fewest.saturating_add(it.fewest),
                    most: sum.most.saturating_add(it.most),
                },
            )
        };
        let own: Vec<_> = graph.nodes().map(own_count).collect();
        let ends =
            graph.nodes().filter(|&node| is_open(node) || (flow.may_return[node] && successors[node].is_empty()));
        let fewest = least_sums(&reversed(&successors), ends, |node| own[node].fewest);

        let (groups, group_of) = components(&successors);
        let mut most = vec![0u64; groups.len()];
        for (number, group) in groups.iter().enumerate() {
            let next_groups = || group.iter().flat_map(|&node| &successors[node]).map(|&next| group_of[next]);
            let inside = group.iter().map(|&node| own[node].most).max().unwrap_or(0);
            let repeats = inside > 0 && next_groups().any(|next| next == number);
            let later = next_groups().map(|next| most[next]).max().unwrap_or(0);
            most[number] = if repeats { u64::MAX } else { later.saturating_add(inside) };
        }
        Self(graph.nodes().map(|node| Some(Count { fewest: fewest[node]?, most: most[group_of[node]] })).collect())
    }

    /// For a call of the function.
    pub fn whole(&self) -> Count {
        self.0[0].unwrap_or(Count::ANY)
    }

    /// Whether every way from the start of `block` waits equally often.
    pub fn is_fixed(&self, block: usize) -> bool {
        self.0[block].is_none_or(|count| count.fewest == count.most && count.most < u64::MAX)
    }

    /// Whether no two of these blocks can lead to equally many waits.
    pub fn all_differ(&self, blocks: &[usize]) -> bool {
        let mut counts: Vec<_> = blocks.iter().filter_map(|&block| self.0[block]).collect();
        counts.sort_unstable();
        counts.windows(2).all(|pair| pair[0].most < pair[1].fewest)
    }
}
