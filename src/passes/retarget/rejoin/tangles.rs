//! Finds the code in which work-items may be at different sites at the same time, and sorts those into phases.

use std::collections::BTreeMap;

use crate::{
    analysis::{
        graph::{Edges, components, reached},
        uniformity::{Counts, Flow, Regions, Uniformity},
    },
    ir::{Block, Value},
};

pub type Edge<'ir> = (Block<'ir>, Block<'ir>);

pub struct Tangle<'ir> {
    pub phases: Vec<Phase<'ir>>,
    /// The phase that follows the last, if they loop.
    pub restart: Option<usize>,
    /// The edges into the tangle. If it has a loop, they all lead into the first phase.
    pub entries: Vec<Edge<'ir>>,
}

/// What a work-item does from one wait up to the next.
#[derive(Default)]
pub struct Phase<'ir> {
    /// Those that end it.
    pub sites: Vec<Value<'ir>>,
    /// The back edges on which a loop that holds sites can go round without passing one. Such a loop is now entered
    /// in the middle too, so it has to get a new header.
    pub repeats: Vec<Edge<'ir>>,
}

impl<'ir> Tangle<'ir> {
    pub fn has_loop(&self) -> bool {
        self.restart.is_some() || self.phases.iter().any(|phase| !phase.repeats.is_empty())
    }

    pub fn sites(&self) -> impl Iterator<Item = Value<'ir>> {
        self.phases.iter().flat_map(|phase| phase.sites.iter().copied())
    }

    pub fn phase_after(&self, phase: usize) -> usize {
        self.restart.filter(|_| phase + 1 == self.phases.len()).unwrap_or(phase + 1)
    }
}

/// For sites that all work-items have to pass.
pub fn all<'ir>(flow: &Flow<'ir>, counts: &Counts, uniformity: &Uniformity<'ir>) -> Vec<Tangle<'ir>> {
    let mut regions = Regions::new(flow);
    let parted: Vec<_> =
        forks(flow, uniformity).filter_map(|fork| Some((fork, regions.add(flow, fork, |_| {})?))).collect();
    let early_exits: Vec<_> = flow.graph.nodes().filter(|&block| flow.has_early_exit(block)).collect();
    // Work-items that leave an uneven region may be ahead of others, and stay so as long as they could catch up. Once
    // those ahead may have returned, the others can be behind to the end.
    for (fork, region) in parted {
        if regions.of(region.id).is_some_and(|region| region.has_site && region.is_uneven) {
            let next_exit = early_exits.get(early_exits.partition_point(|&block| block <= fork));
            let are_level = |block: usize| counts.is_fixed(block) && next_exit.is_none_or(|&exit| block <= exit);
            regions.extend(flow, region.id, |exit| flow.block_at(exit).is_none_or(are_level));
        }
    }
    plan(flow, regions)
}

/// For sites that some may skip. A count then says nothing, unless it is the same on every way.
pub fn even<'ir>(flow: &Flow<'ir>, uniformity: &Uniformity<'ir>) -> Vec<Tangle<'ir>> {
    let mut inner_first: Vec<_> = forks(flow, uniformity).collect();
    inner_first.sort_by_key(|&fork| std::cmp::Reverse(flow.meetings.depth(fork)));
    let (mut any, mut even) = (Regions::new(flow), Regions::new(flow));
    for fork in inner_first {
        if any.add(flow, fork, |_| {}).is_some_and(|region| !region.is_uneven) {
            even.add(flow, fork, |_| {});
        }
    }
    plan(flow, even)
}

/// The blocks at whose end work-items may part.
pub fn forks<'ir>(flow: &Flow<'ir>, uniformity: &Uniformity<'ir>) -> impl Iterator<Item = usize> {
    let has_sides = |&block: &usize| flow.successors[block].len() > 1;
    flow.graph.nodes().filter(has_sides).filter(|&block| uniformity.varies(flow.graph.blocks[block].terminator()))
}

fn plan<'ir>(flow: &Flow<'ir>, mut regions: Regions) -> Vec<Tangle<'ir>> {
    let graph = &flow.graph;
    let region_of: Vec<_> = graph.nodes().map(|block| regions.of(block)).collect();
    let id_of = |block: usize| region_of[block].map(|region| region.id);
    let within_regions = |block: usize| {
        graph.predecessors[block]
            .iter()
            .copied()
            .filter(|&it| id_of(block).is_some() && id_of(it) == id_of(block))
            .collect()
    };
    // The other blocks of a region are on the way out of it.
    let with_sites = graph.nodes().filter(|&block| region_of[block].is_some() && flow.site_count(block) > 0);
    let is_member = reached(&graph.nodes().map(within_regions).collect(), with_sites);
    let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for block in graph.nodes().filter(|&block| is_member[block]) {
        members.entry(id_of(block)).or_default().push(block);
    }

    let without_waiting =
        |block: usize| if flow.site_count(block) > 0 { Vec::new() } else { graph.successors[block].clone() };
    let (_, idle_cycles) = components(&graph.nodes().map(without_waiting).collect::<Edges>());
    let plan_one = |blocks: &Vec<usize>| {
        let is_inside = |block: usize| blocks.binary_search(&block).is_ok();
        let edges_in = || blocks.iter().flat_map(|&to| graph.predecessors[to].iter().map(move |&from| (from, to)));
        let entries: Vec<_> = edges_in().filter(|&(from, _)| !is_inside(from)).collect();
        let numbering = match region_of[blocks[0]].is_some_and(|region| region.is_uneven) {
            true => Numbering::from_entries(flow, &entries, is_inside),
            false => Numbering::by_distance(flow, blocks),
        };
        let as_blocks = |(from, to): (usize, usize)| (graph.blocks[from], graph.blocks[to]);
        let mut phases: Vec<Phase<'_>> = (0..numbering.phase_count(flow)).map(|_| Phase::default()).collect();
        for &block in blocks {
            for (earlier, &site) in flow.sites[block].iter().enumerate() {
                phases[numbering.phase(block, earlier)].sites.push(site);
            }
        }
        for (from, to) in edges_in().filter(|&(from, to)| to <= from && is_inside(from) && flow.loop_waits[to]) {
            if idle_cycles[from] == idle_cycles[to] && flow.site_count(from) == 0 {
                phases[numbering.phase(to, 0)].repeats.push(as_blocks((from, to)));
            }
        }
        let restart = numbering.cycle.map(|(start, _)| start);
        Tangle { phases, restart, entries: entries.into_iter().map(as_blocks).collect() }
    };
    let is_needed = |tangle: &Tangle<'ir>| {
        let is_simple = |phase: &Phase<'ir>| {
            phase.repeats.is_empty() && matches!(phase.sites[..], [site] if !super::calls_helper(site))
        };
        tangle.restart.is_some() || !tangle.phases.iter().all(is_simple)
    };
    members.values().map(plan_one).filter(is_needed).collect()
}

/// How many sites a work-item has passed in a tangle when it starts each block.
struct Numbering {
    passed: BTreeMap<usize, usize>,
    /// From this count on, those that differ by a multiple of this period mean the same phase.
    cycle: Option<(usize, usize)>,
}

impl Numbering {
    /// Counts back from the exit, which allows for entries at any phase.
    fn by_distance(flow: &Flow<'_>, blocks: &[usize]) -> Self {
        let farthest = blocks.iter().map(|&block| flow.distances[block]).max().unwrap_or(0);
        Self { passed: blocks.iter().map(|&block| (block, farthest - flow.distances[block])).collect(), cycle: None }
    }

    /// A block that two ways reach with different counts makes these counts the same phase, and so all that follow.
    fn from_entries(flow: &Flow<'_>, entries: &[(usize, usize)], is_inside: impl Fn(usize) -> bool) -> Self {
        let mut numbering = Self { passed: BTreeMap::new(), cycle: None };
        let mut pending: Vec<_> = entries.iter().map(|&(_, block)| (block, 0)).collect();
        while let Some((block, count)) = pending.pop() {
            match numbering.passed.get(&block) {
                Some(&known) if known == count => {}
                Some(&known) => {
                    let (start, period) = numbering.cycle.unwrap_or((usize::MAX, 0));
                    numbering.cycle =
                        Some((start.min(known).min(count), common_divisor(period, known.abs_diff(count))));
                }
                None => {
                    numbering.passed.insert(block, count);
                    let next = flow.graph.successors[block].iter().filter(|&&next| is_inside(next));
                    pending.extend(next.map(|&next| (next, count + flow.site_count(block))));
                }
            }
        }
        numbering
    }

    fn phase_count(&self, flow: &Flow<'_>) -> usize {
        let longest = || self.passed.iter().map(|(&block, passed)| passed + flow.site_count(block)).max().unwrap_or(0);
        self.cycle.map_or_else(longest, |(start, period)| start + period)
    }

    /// The phase of `block`, after some of its own sites.
    fn phase(&self, block: usize, sites: usize) -> usize {
        let count = self.passed[&block] + sites;
        self.cycle.filter(|&(start, _)| count > start).map_or(count, |(start, period)| start + (count - start) % period)
    }
}

fn common_divisor(mut one: usize, mut other: usize) -> usize {
    while other != 0 {
        (one, other) = (other, one % other);
    }
    one
}
