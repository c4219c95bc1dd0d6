//! The worklist that carries "varies" from one value to the next.

use super::{Flow, Regions, Waits, builtins::Outcome};
use crate::ir::{Function, Map, Opcode, Set, Value};

pub struct Spread<'a, 'ir> {
    waits: &'a Map<Function<'ir>, Waits<'ir>>,
    varying: Set<Value<'ir>>,
    pending: Vec<Value<'ir>>,
    /// The calls that give one result to all, whatever their arguments.
    agreeing: Set<Value<'ir>>,
    /// For the functions that have a varying branch.
    controls: Map<Function<'ir>, Control<'ir>>,
}

impl<'a, 'ir> Spread<'a, 'ir> {
    pub fn new(waits: &'a Map<Function<'ir>, Waits<'ir>>) -> Self {
        let (varying, pending, agreeing, controls) = Default::default();
        let mut spread = Self { waits, varying, pending, agreeing, controls };
        // The flow has no edges among the blocks of a panic, so nothing would reach their phis.
        for Waits { flow, .. } in waits.values() {
            let stops = flow.graph.nodes().filter(|&node| !flow.has_site_ahead[node] && !flow.may_return[node]);
            stops.flat_map(|node| flow.graph.blocks[node].phis()).for_each(|phi| spread.mark(phi));
        }
        spread
    }

    pub fn start_at(&mut self, instruction: Value<'ir>, outcome: Outcome) {
        match outcome {
            Outcome::Same => _ = self.agreeing.insert(instruction),
            Outcome::FollowsArguments => {}
            Outcome::Differs => self.mark(instruction),
        }
    }

    pub fn mark(&mut self, value: Value<'ir>) {
        if self.varying.insert(value) {
            self.pending.push(value);
        }
    }

    /// Spreads within functions, and from what they return to their calls.
    pub fn out_of_calls(&mut self) {
        let mut have_varying_results = Set::default();
        while let Some(value) = self.pending.pop() {
            if value.is(Opcode::Ret) && have_varying_results.insert(value.function()) {
                value.function().calls().into_iter().for_each(|call| self.mark(call));
            }
            self.mark_users(value);
        }
    }

    /// Spreads within functions, and from arguments to parameters. Gives all that varies.
    pub fn into_calls(mut self, parameters: impl Iterator<Item = Value<'ir>>) -> Set<Value<'ir>> {
        self.pending.extend(&self.varying);
        parameters.for_each(|parameter| self.mark(parameter));
        while let Some(value) = self.pending.pop() {
            for slot in value.uses() {
                let callee = slot.user.callee().filter(|callee| !callee.is_declaration());
                if let Some(callee) = callee.filter(|callee| slot.index < callee.attributed_parameters()) {
                    self.mark(callee.parameter(slot.index));
                }
            }
            self.mark_users(value);
        }
        self.varying
    }

    fn mark_users(&mut self, value: Value<'ir>) {
        for user in value.uses().into_iter().map(|slot| slot.user) {
            if user.is_terminator() && user.successors().len() > 1 {
                self.mark_branch(user);
            } else if !self.agreeing.contains(&user) {
                self.mark(user);
            }
        }
    }

    fn mark_branch(&mut self, branch: Value<'ir>) {
        let waits = &self.waits[&branch.function()];
        let flow = &waits.flow;
        let Some(block) = flow.graph.number(branch.block()) else { return };
        if waits.forces_agreement(block) || !self.varying.insert(branch) {
            return;
        }
        let control = self.controls.entry(branch.function()).or_insert_with(|| Control::new(flow));
        control.part_at(flow, block).into_iter().for_each(|value| self.mark(value));
    }
}

/// What is known of where one function's work-items are apart.
struct Control<'ir> {
    regions: Regions,
    /// For each block, the phis that it gives a value: the phi, whether by a back edge, and the value.
    gifts: Vec<Vec<(Value<'ir>, bool, Value<'ir>)>>,
    /// The first value that parted work-items brought to a phi. Those that enter a loop meet none that repeat it.
    brought: Map<(Value<'ir>, bool), Value<'ir>>,
    some_left_early: bool,
}

impl<'ir> Control<'ir> {
    fn new(flow: &Flow<'ir>) -> Self {
        let mut gifts = vec![Vec::new(); flow.graph.blocks.len()];
        for (node, block) in flow.graph.blocks.iter().enumerate() {
            for phi in block.phis() {
                for (value, from) in phi.incoming() {
                    flow.graph.number(from).inspect(|&from| gifts[from].push((phi, from >= node, value)));
                }
            }
        }
        Self { regions: Regions::new(flow), gifts, brought: Map::default(), some_left_early: false }
    }

    /// The values that vary because work-items take different sides at the end of `block`.
    fn part_at(&mut self, flow: &Flow<'ir>, block: usize) -> Vec<Value<'ir>> {
        let (mut apart, mut varying) = (Vec::new(), Vec::new());
        let is_fork = flow.successors[block].len() > 1;
        self.regions.add(flow, block, |node| apart.extend(flow.is_block(node).then_some(node)));
        for &node in &apart {
            // Lanes may be on different trips here, with barriers and other work-items' writes in between.
            let changes = |it: &Value<'_>| matches!(it.opcode(), Some(Opcode::Phi | Opcode::Ret));
            varying.extend(flow.graph.blocks[node].instructions().filter(changes));
            varying.extend(&flow.sites[node]);
            if flow.loops.innermost(node).is_some_and(|header| flow.loop_waits[header]) {
                varying.extend(flow.graph.blocks[node].instructions().filter(|it| it.is(Opcode::Load)));
            }
        }
        for &node in apart.iter().chain(is_fork.then_some(&block)) {
            for (phi, repeats, value) in std::mem::take(&mut self.gifts[node]) {
                varying.extend((*self.brought.entry((phi, repeats)).or_insert(value) != value).then_some(phi));
            }
        }
        if !self.some_left_early && apart.iter().chain([&block]).any(|&node| flow.has_early_exit(node)) {
            self.some_left_early = true;
            varying.extend(telling_after_last_site(flow));
        }
        varying
    }
}

/// The instructions past all sites that can tell by which way, or on which trip, a work-item came.
fn telling_after_last_site<'ir>(flow: &Flow<'ir>) -> Vec<Value<'ir>> {
    let is_of_a_trip = |operand: Value<'ir>| {
        let node = operand.parent().and_then(|block| flow.graph.number(block));
        node.is_some_and(|node| flow.has_site_ahead[node] && flow.loops.innermost(node).is_some())
    };
    let tells =
        |it: &Value<'ir>| matches!(it.opcode(), Some(Opcode::Phi | Opcode::Ret)) || it.operands().any(is_of_a_trip);
    let last = flow.graph.nodes().filter(|&node| !flow.has_site_ahead[node]);
    last.flat_map(|node| flow.graph.blocks[node].instructions()).filter(tells).collect()
}
