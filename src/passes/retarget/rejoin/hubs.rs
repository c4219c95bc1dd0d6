//! Rebuilds a tangle around one hub for each phase.
//!
//! ```text
//! start:   switch (where to go on) -> the rest of each cut that leads into this phase
//!          ... the phase's own code, up to the cuts that end it ...
//! joined:  if (the cut was a repeat) goto start
//!          switch (kind) -> one call for each kind
//!          goto the next phase's start
//! ```
//!
//! What a work-item needs after a cut goes through the hub in phis. Copies share those, so that the registers taken
//! are those of the most demanding copy, and not of all together.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    cuts::{Cut, Cutter},
    kinds::{self, Kind},
    tangles::Tangle,
};
use crate::{
    analysis::accesses::underlying_objects,
    ir::{Block, Builder, Function, Map, Type, Value},
    rebuild::signature::same_positions,
};

/// What a phi of a hub holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cargo<'ir> {
    /// The position of the work-item's cut among those that its next start leads to.
    Destination,
    IsRepeat,
    Kind,
    Argument(usize, Type<'ir>),
    Result(Type<'ir>),
    /// The n-th live value of a type. Pointers into different objects stay apart, to keep their address spaces.
    Live(usize, Type<'ir>, Option<Value<'ir>>),
}

/// Values by the number of their cargo.
type Parcel<'ir> = BTreeMap<usize, Value<'ir>>;
/// The end of a block that has no terminator yet, and what is brought from there.
type Arrival<'ir> = (Block<'ir>, Parcel<'ir>);

/// The numbers of a tangle's cuts.
struct TangleCuts {
    entries: Vec<usize>,
    repeats: Vec<Vec<usize>>,
    sites: Vec<Vec<usize>>,
}

/// Where a phase begins.
struct Start<'ir> {
    /// New blocks go before this one.
    place: Block<'ir>,
    /// `None` if only the previous hub leads here, whose last block then serves.
    header: Option<Block<'ir>>,
    /// The cuts that it leads to, each with the cargo of its live values.
    destinations: Vec<(usize, Vec<usize>)>,
    arrivals: Vec<Arrival<'ir>>,
    repeat: Option<Arrival<'ir>>,
}

struct Hubs<'a, 'ir> {
    builder: Builder<'ir>,
    cuts: &'a [Cut<'ir>],
    cargoes: Map<Cargo<'ir>, usize>,
    /// For each live value, what stands for it after each cut.
    stand_ins: Map<Value<'ir>, Vec<(Block<'ir>, Value<'ir>)>>,
}

pub fn join<'ir>(function: Function<'ir>, tangles: &[Tangle<'ir>]) {
    // Before the cuts, whose jumps do not last.
    let instructions = function.instructions();
    let mut cutter = Cutter::new(function);
    let gates: Vec<_> = tangles.iter().map(|tangle| cutter.gate(tangle.entries.iter().map(|edge| edge.0))).collect();
    let cut_edges = |(tangle, &gate): (&Tangle<'ir>, &usize)| {
        let mut cut = |edges: &[_]| edges.iter().map(|&(from, to)| cutter.cut_edge(from, to, gate)).collect();
        let starts_with_a_loop = tangle.restart == Some(0) || !tangle.phases[0].repeats.is_empty();
        let entries = if starts_with_a_loop { cut(&tangle.entries) } else { Vec::new() };
        TangleCuts { entries, repeats: tangle.phases.iter().map(|it| cut(&it.repeats)).collect(), sites: Vec::new() }
    };
    let mut numbers: Vec<_> = tangles.iter().zip(&gates).map(cut_edges).collect();
    // From the end, so that each split of a long block moves little.
    let gate_of: Map<_, _> =
        tangles.iter().zip(&gates).flat_map(|(it, &gate)| it.sites().map(move |site| (site, gate))).collect();
    let sites = instructions.iter().rev().filter_map(|site| Some((*site, *gate_of.get(site)?)));
    let cut_of: Map<_, _> = sites.map(|(site, gate)| (site, cutter.cut_after(site, gate))).collect();
    for (tangle, numbers) in tangles.iter().zip(&mut numbers) {
        numbers.sites = tangle.phases.iter().map(|phase| phase.sites.iter().map(|it| cut_of[it]).collect()).collect();
    }

    let cuts = cutter.finish();
    let builder = Builder::at_end(function.entry());
    let mut hubs = Hubs { builder, cuts: &cuts, cargoes: Map::default(), stand_ins: Map::default() };
    tangles.iter().zip(&numbers).for_each(|(tangle, numbers)| hubs.build(tangle, numbers));
    for value in &instructions {
        hubs.stand_ins.get(value).inspect(|stand_ins| value.use_stand_ins(stand_ins));
    }
    // IGC takes a lifetime to be the blocks between its markers, and the hubs change which those are.
    let is_marker = |value: &Value<'_>| value.called_intrinsic().is_some_and(|it| it.starts_with("llvm.lifetime."));
    Value::erase_all(&Vec::from_iter(instructions.into_iter().filter(|it| cut_of.contains_key(it) || is_marker(it))));
}

impl<'ir> Hubs<'_, 'ir> {
    fn build(&mut self, tangle: &Tangle<'ir>, numbers: &TangleCuts) {
        let place = |phase: usize| self.cuts[numbers.sites[phase.saturating_sub(1)][0]].rest;
        let first = usize::from(numbers.entries.is_empty());
        let last = tangle.phases.len() - usize::from(tangle.restart.is_some());
        let new_start = |phase| {
            let is_loop = tangle.restart == Some(phase) || numbers.repeats.get(phase).is_some_and(|it| !it.is_empty());
            let header = is_loop.then(|| place(phase).insert_before("joined.start"));
            let place = header.unwrap_or(place(phase));
            (phase, Start { place, header, destinations: Vec::new(), arrivals: Vec::new(), repeat: None })
        };
        let mut starts: BTreeMap<_, _> = (first..=last).map(new_start).collect();
        for &cut in &numbers.entries {
            let start = starts.get_mut(&0).expect("a start for the entries");
            let arrival = self.leave(cut, start);
            start.arrivals.push(arrival);
        }
        for phase in 0..tangle.phases.len() {
            self.end_phase(
                &numbers.sites[phase],
                &numbers.repeats[phase],
                (phase, tangle.phase_after(phase)),
                &mut starts,
            );
        }
        starts.into_values().for_each(|start| self.dispatch(start));
    }

    /// Builds the hub at which the sites and the repeats of a phase meet.
    fn end_phase(
        &mut self,
        sites: &[usize],
        repeats: &[usize],
        (own, next): (usize, usize),
        starts: &mut BTreeMap<usize, Start<'ir>>,
    ) {
        let calls: Vec<_> = sites.iter().filter_map(|&cut| self.cuts[cut].site).collect();
        let kinds = kinds::sort(&calls);
        let mut leave_for = |phase, cut| self.leave(cut, starts.get_mut(&phase).expect("a start"));
        let mut arrivals: Vec<_> = sites.iter().map(|&cut| leave_for(next, cut)).collect();
        arrivals.extend(repeats.iter().map(|&cut| leave_for(own, cut)));
        for (index, (_, parcel)) in arrivals.iter_mut().enumerate() {
            parcel.insert(self.number(Cargo::IsRepeat), self.builder.int(1, index >= sites.len()));
        }
        for (kind, number) in kinds.iter().zip(0u64..) {
            for &member in &kind.members {
                let parcel = &mut arrivals[member].1;
                parcel.insert(self.number(Cargo::Kind), self.builder.int(32, number));
                for (at, argument) in
                    calls[member].arguments().into_iter().enumerate().filter(|it| kind.constants[it.0].is_none())
                {
                    parcel.insert(self.number(Cargo::Argument(at, argument.ty())), argument);
                }
            }
        }

        let before = starts[&next].place;
        let joined = before.insert_before("joined");
        self.builder.use_location_of(calls[0]);
        let mut parcel = self.gather(joined, &arrivals, |_| true);
        if !repeats.is_empty() {
            let (wait, start) = (before.insert_before("joined.wait"), starts.get_mut(&own).expect("a start"));
            self.builder.branch(
                parcel[&self.cargoes[&Cargo::IsRepeat]],
                start.header.expect("a header to repeat at"),
                wait,
            );
            start.repeat = Some((joined, parcel.clone()));
            self.builder.move_to_end(wait);
        }
        let results = if let [kind] = &kinds[..] {
            self.call(kind, calls[0], &parcel)
        } else {
            let arms: Vec<_> = kinds.iter().map(|_| before.insert_before("joined.kind")).collect();
            self.switch(parcel[&self.cargoes[&Cargo::Kind]], &arms);
            let call = |(kind, &arm): (&Kind<'ir>, &Block<'ir>)| {
                self.builder.move_to_end(arm);
                (arm, self.call(kind, calls[kind.members[0]], &parcel))
            };
            let results: Vec<_> = kinds.iter().zip(&arms).map(call).collect();
            self.gather(before.insert_before("joined.done"), &results, |_| true)
        };
        parcel.extend(results);
        starts.get_mut(&next).expect("a start").arrivals.push((self.builder.block(), parcel));
    }

    /// Takes the jump from a cut, and makes its rest one of the destinations of `start`.
    fn leave(&mut self, number: usize, start: &mut Start<'ir>) -> Arrival<'ir> {
        let cut = &self.cuts[number];
        let (mut parcel, mut cargoes, mut taken) = (Parcel::new(), Vec::new(), Map::default());
        parcel.insert(self.number(Cargo::Destination), self.builder.int(32, start.destinations.len() as u64));
        for &value in &cut.live {
            if cut.site == Some(value) {
                cargoes.push(self.number(Cargo::Result(value.ty())));
                continue;
            }
            let object = value.ty().is_pointer().then(|| underlying_objects(value)?.pop()).flatten();
            let object = object.filter(|object| !object.is_instruction() || object.is_static_alloca());
            let count = taken.entry((value.ty(), object)).or_insert(0);
            let cargo = self.number(Cargo::Live(std::mem::replace(count, *count + 1), value.ty(), object));
            parcel.insert(cargo, value);
            cargoes.push(cargo);
        }
        start.destinations.push((number, cargoes));
        let block = cut.jump.block();
        cut.jump.erase();
        (block, parcel)
    }

    fn call(&mut self, kind: &Kind<'ir>, model: Value<'ir>, parcel: &Parcel<'ir>) -> Parcel<'ir> {
        let brought = |at: usize| parcel[&self.cargoes[&Cargo::Argument(at, model.operand(at).ty())]];
        let arguments: Vec<_> =
            kind.constants.iter().enumerate().map(|(at, it)| it.unwrap_or_else(|| brought(at))).collect();
        self.builder.use_location_of(model);
        let call = self.builder.call(kind.callee, &arguments);
        // What one copy's attributes say of its arguments need not hold for another's.
        call.copy_attributes(*kind.callee, &same_positions(arguments.len()));
        (!call.ty().is_void()).then(|| (self.number(Cargo::Result(call.ty())), call)).into_iter().collect()
    }

    fn dispatch(&mut self, start: Start<'ir>) {
        let destination = self.number(Cargo::Destination);
        let cargoes = start.destinations.iter().flat_map(|(_, cargoes)| cargoes.iter().copied());
        let needed: BTreeSet<_> = cargoes.chain([destination]).collect();
        let is_needed = |cargo| needed.contains(&cargo);
        let parcel = match (start.header, start.repeat) {
            // The repeats are a loop of their own, so that all lanes are through with it before any waits.
            (Some(header), Some(repeat)) => {
                let round = header.insert_before("joined.round");
                let arrival = (round, self.gather(round, &start.arrivals, is_needed));
                self.builder.jump(header);
                self.merge(header, &[arrival, repeat], is_needed)
            }
            (Some(header), None) => self.gather(header, &start.arrivals, is_needed),
            (None, _) => {
                let (hub, parcel) = start.arrivals.into_iter().next().expect("the previous hub");
                self.builder.move_to_end(hub);
                parcel
            }
        };
        let rests: Vec<_> = start.destinations.iter().map(|&(cut, _)| self.cuts[cut].rest).collect();
        self.switch(parcel[&destination], &rests);
        for (cut, cargoes) in start.destinations {
            let Cut { rest, live, .. } = &self.cuts[cut];
            for (&value, cargo) in live.iter().zip(cargoes) {
                self.stand_ins.entry(value).or_default().push((*rest, parcel[&cargo]));
            }
        }
    }

    /// Leads the arrivals to the empty `block`, and leaves the builder at its end.
    fn gather(&self, block: Block<'ir>, arrivals: &[Arrival<'ir>], is_needed: impl Fn(usize) -> bool) -> Parcel<'ir> {
        for &(from, _) in arrivals {
            self.builder.move_to_end(from);
            self.builder.jump(block);
        }
        self.merge(block, arrivals, is_needed)
    }

    fn merge(&self, block: Block<'ir>, arrivals: &[Arrival<'ir>], is_needed: impl Fn(usize) -> bool) -> Parcel<'ir> {
        self.builder.move_to_end(block);
        let mut merged: Parcel<'ir> = arrivals.iter().flat_map(|(_, parcel)| parcel.clone()).collect();
        merged.retain(|&cargo, _| is_needed(cargo));
        for (cargo, value) in &mut merged {
            let brought = |parcel: &Parcel<'ir>| parcel.get(cargo).copied();
            if !value.is_constant() || arrivals.iter().any(|(_, parcel)| brought(parcel).is_some_and(|it| it != *value))
            {
                let phi = self.builder.phi(value.ty());
                arrivals
                    .iter()
                    .for_each(|(from, parcel)| phi.add_incoming(brought(parcel).unwrap_or(phi.ty().undef()), *from));
                *value = phi;
            }
        }
        merged
    }

    fn switch(&self, position: Value<'ir>, targets: &[Block<'ir>]) {
        let cases: Vec<_> =
            targets.iter().zip(0u64..).skip(1).map(|(&it, at)| (self.builder.int(32, at), it)).collect();
        match cases.is_empty() {
            true => self.builder.jump(targets[0]),
            false => self.builder.switch(position, targets[0], &cases),
        };
    }

    fn number(&mut self, cargo: Cargo<'ir>) -> usize {
        let next = self.cargoes.len();
        *self.cargoes.entry(cargo).or_insert(next)
    }
}
