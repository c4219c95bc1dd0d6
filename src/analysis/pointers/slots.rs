//! Follows pointers through private memory: which stores can each load of a pointer see?
//!
//! This is an inclusion-based points-to analysis over allocas, sensitive to offsets and blind to order and calling
//! context. The bytes of a slot that hold a pointer are a *cell*, which is one more node of the graph. A cell that
//! is also accessed as plain bytes, or whose slot escapes, is *tainted*: it may hold anything, and the slots that it
//! points to escape too. Past the limits below, slots escape, which bounds the work for each node.

use super::{
    Origins,
    flow::{Flow, Node, Span, Step},
};
use crate::ir::{Map, Set};

/// The most places that one node is known to point to.
const MOST_TARGETS: usize = 32;
/// The most distinct byte ranges that are told apart in one slot.
const MOST_REGIONS: usize = 256;
/// After this many offsets into one slot, a node is taken to be walking through it.
const MOST_OFFSETS: usize = 4;

/// The moves through memory. Nodes past those of the [`Flow`] are cells.
pub struct MemoryFlow {
    /// For each node, the cells that it is stored in; for each cell, the nodes and cells that read it.
    pub successors: Vec<Vec<Node>>,
    /// What each node may be besides.
    pub seeds: Vec<Origins>,
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    /// Somewhere at these offsets in the slot that this node starts.
    Slot(Node, Span),
    /// Memory that is not followed, or a slot that has escaped.
    Elsewhere,
}

#[derive(Default)]
struct SlotState {
    /// The bytes that are accessed, with their cell if that is as a pointer.
    regions: Vec<(Span, Option<Node>)>,
    is_cleared: bool,
    has_escaped: bool,
}

struct Solver<'a, 'ir> {
    flow: &'a Flow<'ir>,
    memory: MemoryFlow,
    links: Set<(Node, Node)>,
    targets: Vec<Vec<Target>>,
    /// Whether all that a node points to escapes.
    leaks: Vec<bool>,
    slots: Map<Node, SlotState>,
    arrivals: Vec<(Node, Target)>,
    escapes: Vec<Node>,
}

pub fn analyse(flow: &Flow<'_>) -> MemoryFlow {
    let count = flow.nodes.len();
    let memory = MemoryFlow { successors: vec![Vec::new(); count], seeds: vec![Origins::default(); count] };
    let loads_generic = |step: &Step| matches!(step, Step::Load(_, to) if !flow.nodes[*to].is_private);
    if !flow.nodes.iter().flat_map(|node| &node.steps).any(loads_generic) {
        return memory;
    }
    let (links, slots, arrivals, escapes) = Default::default();
    let (targets, leaks) = (vec![Vec::new(); count], vec![false; count]);
    let mut solver = Solver { flow, memory, links, targets, leaks, slots, arrivals, escapes };

    for (node, info) in flow.nodes.iter().enumerate() {
        if info.is_slot {
            solver.add(node, Target::Slot(node, Span::ZERO));
        } else if info.seed.with(Origins::NULL) != Origins::NULL {
            solver.add(node, Target::Elsewhere);
        }
    }
    for parameter in flow.bodies.iter().filter(|body| body.is_pinned).flat_map(|body| body.parameters.clone()) {
        solver.add(parameter, Target::Elsewhere);
    }
    loop {
        if let Some(slot) = solver.escapes.pop() {
            solver.escape(slot);
        } else if let Some((node, target)) = solver.arrivals.pop() {
            solver.propagate(node, target);
        } else {
            return solver.memory;
        }
    }
}

fn covers(outer: Span, inner: Span) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

fn overlap(left: Span, right: Span) -> bool {
    left.0 <= right.1 && right.0 <= left.1
}

impl Solver<'_, '_> {
    fn add(&mut self, node: Node, mut target: Target) {
        let known = &self.targets[node];
        if let Target::Slot(slot, span) = target {
            let in_slot = |known: &Target| {
                if let Target::Slot(own, span) = *known { (own == slot).then_some(span) } else { None }
            };
            let spans: Vec<_> = known.iter().filter_map(in_slot).collect();
            if spans.iter().any(|&known| covers(known, span)) {
                return;
            }
            if known.len() >= MOST_TARGETS {
                self.escapes.push(slot);
                return self.add(node, Target::Elsewhere);
            }
            // Open the upper end first, and both if the pointer still moves.
            if spans.len() == MOST_OFFSETS {
                target =
                    Target::Slot(slot, Span(spans.iter().fold(span.0, |first, known| first.min(known.0)), i64::MAX));
            } else if spans.len() > MOST_OFFSETS {
                target = Target::Slot(slot, Span::ALL);
            }
        } else if known.contains(&target) {
            return;
        }
        self.targets[node].push(target);
        self.arrivals.push((node, target));
    }

    fn propagate(&mut self, node: Node, target: Target) {
        for index in 0..self.memory.successors[node].len() {
            self.add(self.memory.successors[node][index], target);
        }
        let steps = self.flow.nodes.get(node).map_or(&[][..], |info| &info.steps);
        let Target::Slot(slot, at) = target else {
            return steps.iter().for_each(|&step| match step {
                Step::Move(to, _) | Step::Cross(to) => self.add(to, target),
                Step::Load(_, to) => self.make_unknown(to),
                Step::Store(_, from) => self.leak(from),
                Step::Clear | Step::Raw(_) => {}
            });
        };
        if self.leaks[node] {
            self.escapes.push(slot);
        }
        for &step in steps {
            match step {
                Step::Move(to, offset) => self.add(to, Target::Slot(slot, at.plus(offset))),
                Step::Cross(to) => self.add(to, target),
                Step::Load(bytes, to) => match self.access(slot, at.plus(bytes), true) {
                    Some(cell) => self.link(cell, to),
                    None => self.make_unknown(to),
                },
                Step::Store(bytes, from) => match self.access(slot, at.plus(bytes), true) {
                    Some(cell) => self.link(from, cell),
                    None => self.leak(from),
                },
                Step::Raw(bytes) => _ = self.access(slot, at.plus(bytes), false),
                Step::Clear => self.clear(slot),
            }
        }
    }

    /// Records an access, and gives the cell of one as a pointer unless the slot has escaped.
    fn access(&mut self, slot: Node, bytes: Span, as_pointer: bool) -> Option<Node> {
        let state = self.slots.entry(slot).or_default();
        if state.has_escaped || state.regions.len() >= MOST_REGIONS {
            self.escapes.push(slot);
            return None;
        }
        if let Some(&(_, cell)) =
            state.regions.iter().find(|(span, cell)| *span == bytes && cell.is_some() == as_pointer)
        {
            return cell;
        }
        let overlapped: Vec<_> =
            state.regions.iter().filter(|(span, _)| overlap(*span, bytes)).map(|(_, cell)| *cell).collect();
        let cell = as_pointer.then_some(self.targets.len());
        state.regions.push((bytes, cell));
        if as_pointer {
            self.memory.seeds.push(if state.is_cleared { Origins::NULL } else { Origins::default() });
            self.memory.successors.push(Vec::new());
            self.targets.push(Vec::new());
            self.leaks.push(false);
        }
        for other in overlapped {
            match (cell, other) {
                (Some(cell), Some(other)) => {
                    [(cell, other), (other, cell)].into_iter().for_each(|(from, to)| self.link(from, to))
                }
                (Some(cell), None) | (None, Some(cell)) => self.taint(cell),
                (None, None) => {}
            }
        }
        cell
    }

    fn clear(&mut self, slot: Node) {
        let state = self.slots.entry(slot).or_default();
        if !std::mem::replace(&mut state.is_cleared, true) {
            for cell in state.regions.iter().filter_map(|(_, cell)| *cell) {
                self.memory.seeds[cell] = self.memory.seeds[cell].with(Origins::NULL);
            }
        }
    }

    fn escape(&mut self, slot: Node) {
        let state = self.slots.entry(slot).or_default();
        state.has_escaped = true;
        std::mem::take(&mut state.regions).into_iter().filter_map(|(_, cell)| cell).for_each(|cell| self.taint(cell));
    }

    fn link(&mut self, from: Node, to: Node) {
        if self.links.insert((from, to)) {
            self.memory.successors[from].push(to);
            self.targets[from].clone().into_iter().for_each(|target| self.add(to, target));
        }
    }

    fn taint(&mut self, cell: Node) {
        self.leak(cell);
        self.make_unknown(cell);
    }

    fn make_unknown(&mut self, node: Node) {
        self.memory.seeds[node] = Origins::ANY;
        self.add(node, Target::Elsewhere);
    }

    fn leak(&mut self, node: Node) {
        if !std::mem::replace(&mut self.leaks[node], true) {
            let slot_of = |target: &Target| if let Target::Slot(slot, _) = *target { Some(slot) } else { None };
            self.escapes.extend(self.targets[node].iter().filter_map(slot_of));
        }
    }
}
