//! Warns of what may be copies of an operation that only some lanes need to take part in.
//!
//! `if c { ballot(x) } else { ballot(y) }` is a valid source with two ballots, and also what an optimiser makes of
//! one. The results differ, and the module does not say which was meant, unless it has debug info.

use std::collections::BTreeMap;

use super::{calls_helper, tangles::forks};
use crate::{
    analysis::{
        collectives::{Party, Waiting},
        graph::dominators,
        uniformity::{Flow, Regions, Suspects, Uniformity},
    },
    dialect,
    ir::{Module, Value},
    session::Session,
};

pub fn warn(module: Module<'_>, session: &mut Session<'_>) {
    let waiting = Waiting::among(module, |takers| takers >= Party::Partners);
    let functions: Vec<_> = module.definitions().into_iter().filter(|&function| waiting.includes(function)).collect();
    if functions.is_empty() {
        return;
    }
    let uniformity = Uniformity::new(module, Party::SubGroup, Suspects::All);
    for function in functions {
        if let Some(site) = possible_copy(&Flow::new(function, |instruction| waiting.at(instruction)), &uniformity) {
            session.warning(
                site,
                "this sub-group operation may be one of several copies, each of which only some lanes reach",
                format!("if the source has one operation here for all those lanes, {}", dialect::HOW_TO_KEEP_BARRIERS),
            );
        }
    }
}

/// One of two like sites that lanes reach while they are apart, and neither by way of the other.
fn possible_copy<'ir>(flow: &Flow<'ir>, uniformity: &Uniformity<'ir>) -> Option<Value<'ir>> {
    let mut regions = Regions::new(flow);
    forks(flow, uniformity).for_each(|fork| _ = regions.add(flow, fork, |_| {}));
    let dominators = dominators(&flow.graph.successors, 0);
    let mut blocks: Vec<_> = flow.graph.nodes().collect();
    blocks.sort_by_key(|&block| dominators.position(block));
    let mut sites_of: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (block, region) in blocks.into_iter().filter_map(|block| Some((block, regions.of(block)?))) {
        sites_of.entry(region.id).or_default().extend(flow.sites[block].iter().map(|&site| (site, block)));
    }
    sites_of.into_values().find_map(|sites| {
        // A helper that one copy calls may be inlined in the other.
        let are_builtins = !sites.iter().any(|&(site, _)| calls_helper(site));
        let have_places = are_builtins && sites.iter().all(|&(site, _)| place_of(site).is_some());
        let mut last_like = BTreeMap::new();
        let is_copy = |&&(site, block): &&(Value<'ir>, usize)| {
            let likeness = (are_builtins.then(|| site.called_value().name()), place_of(site).filter(|_| have_places));
            last_like.insert(likeness, block).is_some_and(|earlier| !dominators.covers(earlier, block))
        };
        sites.iter().find(is_copy).map(|&(site, _)| site)
    })
}

/// The line and the column, and those of the calls that it was inlined through.
fn place_of(site: Value<'_>) -> Option<Vec<(u32, u32)>> {
    let frames: Vec<_> = site.source_frames().map(|frame| (frame.line, frame.column)).collect();
    (!frames.is_empty() && frames.iter().all(|&(line, _)| line != 0)).then_some(frames)
}
