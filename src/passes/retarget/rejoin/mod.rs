//! Joins the copies that a host's optimiser made of a barrier, or of another collective operation.
//!
//! To a host's compiler a barrier is an ordinary call. Given `if id < 32 { a } barrier(); if id < 16 { b }`, it sees
//! that who skips `a` skips `b`, and gives those work-items a barrier of their own. It unswitches loops on an id, and
//! then unrolls or inlines in one copy and not in the other. The device needs them all at the same instruction.
//!
//! Nothing says which calls are copies. But every work-item still waits as often as the source says, so the n-th
//! wait after a varying branch is the same one for all. [`tangles`] sorts the calls that follow such a branch into
//! *phases* by that count, and [`hubs`] makes the calls of each phase one:
//!
//! ```text
//! left:  barrier(); goto x          left:  goto joined
//! right: barrier(); goto y    =>    right: goto joined
//!                                   joined: barrier(); goto (came from left ? x : y)
//! ```
//!
//! Each phase is followed by one other, so they form a chain that may end in one loop, which is reducible. Within a
//! phase all ways lead forward to its hub, and so the lanes meet there. Each work-item does the same things in the
//! same order as before. So where the branch only looked varying, and the calls were never one, no harm is done.
//!
//! This is done for the work-group's operations, then for the sub-group's. Lanes need not all take part in a
//! shuffle, so those are joined only where every way has equally many. Operations whose result depends on who takes
//! part are never joined, and [`active_lanes`] warns of them.
//!
//! CUDA's rules ask for the same in the source itself. The lanes that a mask names meet across branches ([`masks`]),
//! and work-items may return while others go on to a barrier ([`early_returns`]).

mod active_lanes;
mod cuts;
mod early_returns;
mod forks;
mod hubs;
mod kinds;
mod masks;
mod tangles;

use self::tangles::Tangle;
use crate::{
    analysis::{
        collectives::{Party, Waiting},
        notes::Note,
        uniformity::{Flow, Suspects, Uniformity},
    },
    dialect,
    ir::{Function, Module, Opcode, Slot, Value},
    rebuild::inline::inline_helpers,
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if Note::Warps.is_in(module) {
        return join_for_warps(module, session);
    }
    if !Note::UnprotectedBarriers.is_in(module) {
        return;
    }
    module.definitions().iter().for_each(|function| function.remove_attributes(Slot::Function, &["optnone"]));
    promote_slots(module);
    if Note::UnoptimisedBarriers.is_in(module) {
        // Nothing was copied, but the source itself may wait on both sides of a test of an id.
        return [Party::WorkGroup, Party::SubGroup].into_iter().for_each(|it| join(module, it, Suspects::Ids, session));
    }
    for party in [Party::WorkGroup, Party::SubGroup, Party::Partners] {
        join(module, party, Suspects::All, session);
    }
    active_lanes::warn(module, session);
}

fn join_for_warps(module: Module<'_>, session: &mut Session<'_>) {
    masks::uncover(module);
    // Before the joins add branches of their own.
    let uneven_kernels = early_returns::prepare(module, session);
    masks::arrange_meetings(module, session);
    for party in [Party::SubGroup, Party::Partners] {
        join(module, party, Suspects::All, session);
    }
    if Note::UnprotectedBarriers.is_in(module) {
        active_lanes::warn(module, session);
    }
    if !uneven_kernels.is_empty() {
        early_returns::keep_waiting(module, &uneven_kernels, session);
        promote_slots(module);
        join(module, Party::WorkGroup, Suspects::All, session);
    }
}

fn promote_slots(module: Module<'_>) {
    module.run_llvm_passes("globaldce,function(sroa)");
}

fn join(module: Module<'_>, party: Party, suspects: Suspects, session: &mut Session<'_>) {
    let mut found = find(module, party, suspects);
    let has_helper = |tangle: &Tangle<'_>| tangle.sites().any(calls_helper);
    let callers = found.iter().filter(|(_, tangles)| tangles.iter().any(has_helper)).map(|&(function, _)| function);
    // One copy may have a helper inlined where another calls it, and a helper need not wait on every call.
    let waiting = Waiting::among(module, |takers| takers <= party);
    if inline_helpers(module, callers.collect(), |helper| waiting.includes(helper)) {
        promote_slots(module);
        found = find(module, party, suspects);
    }
    for (function, tangles) in found {
        let is_plain = function.blocks().all(|block| {
            matches!(block.terminator().opcode(), Some(Opcode::Br | Opcode::Switch | Opcode::Ret | Opcode::Unreachable))
        });
        let (joinable, others): (Vec<_>, Vec<_>) = tangles.into_iter().partition(|it| is_plain && !has_helper(it));
        for site in others.iter().filter_map(|it| it.sites().find(|&site| calls_helper(site)).or(it.sites().next())) {
            session.warning(
                site,
                "work-items of one group may reach different barriers here",
                format!(
                    "make every work-item take the same path to each barrier; if the source does, {}",
                    dialect::HOW_TO_KEEP_BARRIERS
                ),
            );
        }
        if !joinable.is_empty() {
            session.has_joined_loop |= joinable.iter().any(Tangle::has_loop);
            hubs::join(function, &joinable);
        }
    }
}

fn find(module: Module<'_>, party: Party, suspects: Suspects) -> Vec<(Function<'_>, Vec<Tangle<'_>>)> {
    let own = Waiting::among(module, |takers| takers == party);
    let functions: Vec<_> = module.definitions().into_iter().filter(|&function| own.includes(function)).collect();
    if functions.is_empty() {
        return Vec::new();
    }
    let uniformity = Uniformity::new(module, party.min(Party::SubGroup), suspects);
    let waiting = Waiting::among(module, |takers| takers <= party);
    let tangles_in = |function| {
        let mut tangles = if party == Party::Partners {
            tangles::even(&Flow::new(function, |instruction| waiting.at(instruction)), &uniformity)
        } else {
            let waits = uniformity.waits_in(function);
            tangles::all(&waits.flow, &waits.counts, &uniformity)
        };
        tangles.retain(|tangle| tangle.sites().any(|site| own.at(site)));
        (function, tangles)
    };
    functions.into_iter().map(tangles_in).collect()
}

fn calls_helper(site: Value<'_>) -> bool {
    site.callee().is_some_and(|callee| !callee.is_declaration())
}
