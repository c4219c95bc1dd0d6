//! Finds the origins of every generic pointer, for each *variant* of a function: each combination of origins
//! that it is called with.
//!
//! Origins start empty and only grow, so cycles of phis and recursion settle on the most precise answer. A call
//! whose arguments grow moves on to another variant; the ones that are left behind are dropped at the end.

use std::collections::VecDeque;

use super::{
    Origins,
    flow::{Flow, Node, Step},
    slots::{self, MemoryFlow},
};
use crate::ir::{Map, Slot, Space, Value};

/// The most variants of one function.
pub const MOST_VARIANTS: usize = 64;
/// Copies may add this many times the module's instructions, or [`FREE_GROWTH`] if that is more.
pub const GROWTH_FACTOR: usize = 8;
pub const FREE_GROWTH: usize = 200_000;
/// Marks a function that ran past the budget, so that another run does not start on a fresh one.
pub const OVER_BUDGET: &str = "xelower-stays-generic";

pub struct Variant {
    /// Its index in [`Flow::bodies`].
    pub body: usize,
    /// Whether this is the function as unseen callers call it, which keeps its signature.
    pub is_pinned: bool,
    /// The variant that each of the body's calls goes to.
    pub callees: Vec<usize>,
    /// For each of the body's nodes.
    origins: Vec<Origins>,
    /// The calls, as variant and index, that take this one's results.
    callers: Vec<(usize, usize)>,
    is_call_queued: Vec<bool>,
}

pub struct Variants<'a, 'ir> {
    flow: &'a Flow<'ir>,
    pub all: Vec<Variant>,
    /// The bodies that were refused a variant.
    pub over_budget: Vec<usize>,
    by_arguments: Map<(usize, Vec<Origins>), usize>,
    of_body: Vec<Vec<usize>>,
    budget: usize,
    memory: MemoryFlow,
    /// For each node, its body, and the calls of that body that it is an argument of.
    owners: Vec<(usize, Vec<usize>)>,
    /// Nodes whose origins have grown, in a variant or else as a cell.
    grown: Vec<(Option<usize>, Node)>,
    /// Calls to look at again: those whose arguments all have an origin, and then the others.
    calls: [VecDeque<(usize, usize)>; 2],
}

const NOT_YET_LINKED: usize = usize::MAX;

impl<'a, 'ir> Variants<'a, 'ir> {
    pub fn solve(flow: &'a Flow<'ir>) -> Self {
        let mut owners = Vec::new();
        for (index, body) in flow.bodies.iter().enumerate() {
            owners.resize(body.nodes.end, (index, Vec::new()));
            for (position, call) in body.calls.iter().enumerate() {
                call.arguments.iter().for_each(|&argument| owners[argument].1.push(position));
            }
        }
        let budget = FREE_GROWTH.max(GROWTH_FACTOR * flow.bodies.iter().map(|body| body.size).sum::<usize>());
        let (all, over_budget, by_arguments, calls) = Default::default();
        let (memory, of_body) = (slots::analyse(flow), vec![Vec::new(); flow.bodies.len()]);
        let grown = (flow.nodes.len()..memory.seeds.len()).map(|cell| (None, cell)).collect();
        let mut solver = Self { flow, all, over_budget, by_arguments, of_body, budget, memory, owners, grown, calls };

        for body in (0..flow.bodies.len()).filter(|&body| flow.bodies[body].is_pinned) {
            solver.variant(body, solver.unknown_arguments(body));
        }
        loop {
            if let Some((variant, node)) = solver.grown.pop() {
                solver.propagate(variant, node);
            } else if let Some((variant, call)) = solver.calls[0].pop_front().or_else(|| solver.calls[1].pop_front()) {
                solver.link(variant, call);
            } else {
                return solver;
            }
        }
    }

    /// The variants that are called, grouped by body in module order.
    pub fn live(&self) -> Vec<Vec<usize>> {
        let mut is_live = vec![false; self.all.len()];
        let mut pending: Vec<_> = (0..self.all.len()).filter(|&variant| self.all[variant].is_pinned).collect();
        while let Some(variant) = pending.pop() {
            if !std::mem::replace(&mut is_live[variant], true) {
                pending.extend(&self.all[variant].callees);
            }
        }
        self.of_body
            .iter()
            .map(|variants| variants.iter().copied().filter(|&variant| is_live[variant]).collect())
            .collect()
    }

    /// The origins of a generic pointer, or vector of them, in the variant's function.
    pub fn origins(&self, variant: usize, pointer: Value<'ir>) -> Origins {
        match self.flow.first_node.get(&pointer) {
            Some(&node) => self.at(variant, node),
            None if pointer.is_undefined() || pointer.is_zero() => Origins::NULL,
            None => Origins::ANY,
        }
    }

    pub fn at(&self, variant: usize, node: Node) -> Origins {
        let variant = &self.all[variant];
        variant.origins[node - self.flow.bodies[variant.body].nodes.start]
    }

    fn unknown_arguments(&self, body: usize) -> Vec<Origins> {
        let unknown =
            |node: Node| if self.flow.nodes[node].is_private { Origins::of(Space::PRIVATE) } else { Origins::ANY };
        self.flow.bodies[body].parameters.clone().map(unknown).collect()
    }

    /// Finds or makes the variant for these arguments. Past the budget, that is the one that knows nothing.
    fn variant(&mut self, index: usize, arguments: Vec<Origins>) -> usize {
        let key = (index, arguments);
        if let Some(&variant) = self.by_arguments.get(&key) {
            return variant;
        }
        let (body, unknown) = (&self.flow.bodies[index], self.unknown_arguments(index));
        let cost = if self.of_body[index].is_empty() { 0 } else { body.size };
        if key.1 != unknown {
            if self.of_body[index].len() >= MOST_VARIANTS || cost > self.budget {
                self.over_budget.push(index);
                return self.variant(index, unknown);
            } else if body.function.has_attribute(Slot::Function, OVER_BUDGET) {
                return self.variant(index, unknown);
            }
        }
        self.budget = self.budget.saturating_sub(cost);

        let variant = self.all.len();
        self.all.push(Variant {
            body: index,
            is_pinned: body.is_pinned && key.1 == unknown,
            callees: vec![NOT_YET_LINKED; body.calls.len()],
            origins: vec![Origins::default(); body.nodes.len()],
            callers: Vec::new(),
            is_call_queued: vec![true; body.calls.len()],
        });
        self.calls[0].extend((0..body.calls.len()).map(|call| (variant, call)));
        for node in body.nodes.clone() {
            let passed = key.1.get(node - body.nodes.start).copied().unwrap_or_default();
            let always =
                if self.flow.nodes[node].is_private { Origins::of(Space::PRIVATE) } else { self.flow.nodes[node].seed };
            self.grow(variant, node, passed.with(always).with(self.memory.seeds[node]));
        }
        self.of_body[index].push(variant);
        self.by_arguments.insert(key, variant);
        variant
    }

    fn grow(&mut self, variant: usize, node: Node, more: Origins) {
        let more = if self.flow.nodes[node].is_private { Origins::of(Space::PRIVATE) } else { more };
        let start = self.flow.bodies[self.all[variant].body].nodes.start;
        let origins = &mut self.all[variant].origins[node - start];
        if origins.with(more) != *origins {
            *origins = origins.with(more);
            self.grown.push((Some(variant), node));
        }
    }

    fn propagate(&mut self, variant: Option<usize>, node: Node) {
        let origins = variant.map_or(self.memory.seeds[node], |variant| self.at(variant, node));
        // Memory is shared by all variants, so what comes through it is kept as a seed for later ones.
        for index in 0..self.memory.successors[node].len() {
            let to = self.memory.successors[node][index];
            let known = self.memory.seeds[to];
            if known.with(origins) != known {
                self.memory.seeds[to] = known.with(origins);
                match self.owners.get(to) {
                    Some((body, _)) => {
                        self.of_body[*body].clone().into_iter().for_each(|reader| self.grow(reader, to, origins))
                    }
                    None => self.grown.push((None, to)),
                }
            }
        }

        let Some(variant) = variant else { return };
        let flow = self.flow;
        for step in &flow.nodes[node].steps {
            if let Step::Move(to, _) = *step {
                self.grow(variant, to, origins);
            }
        }
        for &call in &self.owners[node].1 {
            if !std::mem::replace(&mut self.all[variant].is_call_queued[call], true) {
                self.calls[0].push_back((variant, call));
            }
        }
        let returned = &flow.bodies[self.all[variant].body].returned;
        if returned.contains(&node) {
            for (caller, call) in self.all[variant].callers.clone() {
                let results = &flow.bodies[self.all[caller].body].calls[call].results;
                self.grow(caller, results.start + (node - returned.start), origins);
            }
        }
    }

    /// Sends a call to the variant for its arguments as they are now.
    fn link(&mut self, caller: usize, index: usize) {
        let flow = self.flow;
        let call = &flow.bodies[self.all[caller].body].calls[index];
        let callee = &flow.bodies[call.callee];
        let mut arguments: Vec<_> = call.arguments.iter().map(|&node| self.at(caller, node)).collect();
        // An argument with no origin yet may be waiting for another call. Going first would waste a variant.
        if std::mem::take(&mut self.all[caller].is_call_queued[index]) && arguments.contains(&Origins::default()) {
            return self.calls[1].push_back((caller, index));
        }
        for (argument, parameter) in arguments.iter_mut().zip(callee.parameters.clone()) {
            // A `byval` parameter points to a copy, wherever the argument points.
            let is_copied = callee.by_value.contains(&parameter) && *argument != Origins::of(Space::PRIVATE);
            *argument = if is_copied { Origins::ANY } else { argument.as_argument() };
        }
        let variant = self.variant(call.callee, arguments);
        if std::mem::replace(&mut self.all[caller].callees[index], variant) != variant {
            self.all[variant].callers.push((caller, index));
            for (result, returned) in call.results.clone().zip(callee.returned.clone()) {
                self.grow(caller, result, self.at(variant, returned));
            }
        }
    }
}
