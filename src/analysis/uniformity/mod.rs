//! Which values may differ between the work-items of a group, or between the lanes of a sub-group.
//!
//! A value is *uniform* if all that compute it get the same, each time round the loops that they run together.
//! Whatever cannot be shown so is *varying*. That starts at ids, atomics, the addresses of stack slots and loads from
//! memory that is being written ([`memory`]). So promote the stack slots first. It spreads in three ways:
//!
//! - **By data**, from an operand to its user.
//! - **By control.** Between a varying branch and the point where its sides meet ([`regions`]), every phi varies. That
//!   covers a loop which lanes leave on different trips, since all that changes from trip to trip comes from a phi or
//!   a load. At the meeting point, a phi varies if those sides give it different values, even constants.
//! - **By calls.** First each function is taken alone, with uniform parameters. If its result is uniform then, that of
//!   a call varies only with the arguments. After that the arguments of all calls flow into the parameters.
//!
//! A branch on a varying value is still uniform if its sides cannot wait equally often ([`counts`]). The time is
//! nearly linear in the size of the module, and cycles with several entries are allowed.

mod builtins;
mod counts;
mod flow;
mod memory;
mod regions;
mod spread;

use self::{builtins::Outcome, counts::Count, spread::Spread};
pub use self::{
    builtins::{is_pure, is_shared_id},
    counts::Counts,
    flow::Flow,
    regions::Regions,
};
use super::{
    accesses::underlying_objects,
    call_graph::callees_first,
    collectives::{Party, Waiting},
};
use crate::ir::{Function, Linkage, Map, Module, Opcode, Set, Slot, Value};

/// What is taken to vary in the first place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suspects {
    All,
    /// Not memory, which unoptimised code passes everything through. What is left uniform may vary after all.
    Ids,
}

pub struct Uniformity<'ir> {
    varying: Set<Value<'ir>>,
    waits: Map<Function<'ir>, Waits<'ir>>,
}

/// The calls in one function at which the whole party waits.
pub struct Waits<'ir> {
    pub flow: Flow<'ir>,
    pub counts: Counts,
    /// For a sub-group, the counts up to the next call at which the work-group waits.
    counts_to_barrier: Option<Counts>,
}

impl Waits<'_> {
    /// Whether the counts show that all take the same side at the end of `block`.
    fn forces_agreement(&self, block: usize) -> bool {
        let sides = &self.flow.graph.successors[block];
        let goes_on = |&&next: &&usize| self.flow.has_site_ahead[next] || self.flow.may_return[next];
        sides.iter().filter(goes_on).count() > 1
            && self.counts_to_barrier.iter().chain([&self.counts]).any(|it| it.all_differ(sides))
    }
}

impl<'ir> Uniformity<'ir> {
    /// Among the work-items of `party`, which is a work-group or a sub-group.
    pub fn new(module: Module<'ir>, party: Party, suspects: Suspects) -> Self {
        let waits = count_waits(module, party);
        let mut spread = Spread::new(&waits);
        for function in module.definitions() {
            let steady_loads = memory::steady_loads(function);
            for instruction in function.instructions() {
                let outcome = match (instruction.opcode(), instruction.callee()) {
                    (_, Some(callee)) if callee.is_declaration() => builtins::outcome(instruction, callee, party),
                    (_, Some(_)) => Outcome::FollowsArguments,
                    (Some(Opcode::Load), _) if reads_own_id(instruction, party) => Outcome::Differs,
                    (Some(Opcode::Load), _) if steady_loads.contains(&instruction) => Outcome::FollowsArguments,
                    (Some(Opcode::Load | Opcode::Alloca), _) if suspects == Suspects::All => Outcome::Differs,
                    (Some(Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::VaArg), _) => Outcome::Differs,
                    _ if instruction.is_call_site() => Outcome::Differs,
                    _ => Outcome::FollowsArguments,
                };
                spread.start_at(instruction, outcome);
            }
            // The callee may write its own copy.
            let is_copy = |&(index, _): &(usize, Value<'_>)| {
                let has = |name| function.has_attribute(Slot::Parameter(index), name);
                suspects == Suspects::All && has("byval") && !has("readonly")
            };
            function.parameters().into_iter().enumerate().filter(is_copy).for_each(|(_, it)| spread.mark(it));
        }
        spread.out_of_calls();
        let has_unknown_callers =
            |it: &Function<'_>| it.is_address_taken() || (it.linkage() != Linkage::Internal && !it.is_kernel());
        let unknown = module.definitions().into_iter().filter(has_unknown_callers).flat_map(Function::parameters);
        Self { varying: spread.into_calls(unknown), waits }
    }

    /// For a branch, whether work-items may take different sides.
    pub fn varies(&self, value: Value<'ir>) -> bool {
        self.varying.contains(&value)
    }

    pub fn waits_in(&self, function: Function<'ir>) -> &Waits<'ir> {
        &self.waits[&function]
    }
}

fn count_waits<'ir>(module: Module<'ir>, party: Party) -> Map<Function<'ir>, Waits<'ir>> {
    let [waiting, of_group] = [party, Party::WorkGroup].map(|party| Waiting::among(module, |takers| takers <= party));
    let mut waits: Map<_, Waits<'ir>> = Map::default();
    for function in callees_first(module) {
        let flow = Flow::new(function, |instruction| waiting.at(instruction));
        let helper_at = |site: Value<'ir>| site.callee().filter(|callee| !callee.is_declaration());
        let count_of_site = |site| match helper_at(site) {
            Some(helper) => waits.get(&helper).map_or(Count::ANY, |waits| waits.counts.whole()),
            None => Count::ONE,
        };
        let before_barrier = |site| match of_group.at(site) {
            true if helper_at(site).is_some() => Count::ANY,
            true => Count::NONE,
            false => count_of_site(site),
        };
        let counts = Counts::new(&flow, count_of_site, |_| false);
        let counts_to_barrier =
            (party > Party::WorkGroup).then(|| Counts::new(&flow, before_barrier, |site| of_group.at(site)));
        waits.insert(function, Waits { flow, counts, counts_to_barrier });
    }
    waits
}

/// SPIR-V's front ends read ids from variables that nothing defines.
fn reads_own_id(load: Value<'_>, party: Party) -> bool {
    let is_id = |object: &Value<'_>| {
        object.as_global().is_some_and(|it| it.is_declaration() && !builtins::is_shared_id(&it.name(), party))
    };
    underlying_objects(load.operand(0)).is_some_and(|objects| objects.iter().any(is_id))
}
