//! When the stack slots of a function may be alive, as far as their lifetime markers tell.

use std::cmp::Reverse;

use super::graph::BlockGraph;
use crate::ir::{Function, Map, Value};

/// Some slots, with a bit for each.
type Slots = u128;

pub struct Lifetimes<'ir> {
    /// The largest of the slots that have markers, with their bytes, in falling order. The others are always alive.
    pub slots: Vec<(Value<'ir>, u64)>,
    graph: BlockGraph<'ir>,
    /// For each marker, its slot, and whether that starts to live.
    markers: Map<Value<'ir>, (usize, bool)>,
    alive_at_start: Vec<Slots>,
}

pub fn is_marker(instruction: Value<'_>) -> bool {
    instruction.called_intrinsic().is_some_and(|name| name.starts_with("llvm.lifetime."))
}

pub fn markers_of(slot: Value<'_>) -> Vec<Value<'_>> {
    slot.uses().into_iter().map(|used| used.user).filter(|&user| is_marker(user)).collect()
}

fn is_start(marker: Value<'_>) -> bool {
    marker.called_intrinsic().is_some_and(|name| name.ends_with("start"))
}

impl<'ir> Lifetimes<'ir> {
    pub fn new(function: Function<'ir>) -> Self {
        // Before LLVM 22 a marker can be on a part of a slot, or reach it through a phi.
        let is_plain = |marker: Value<'_>| marker.arguments().last().is_some_and(|slot| slot.is_static_alloca());
        let are_plain = function.instructions().into_iter().filter(|&it| is_marker(it)).all(is_plain);
        let is_marked = |slot: &Value<'ir>| {
            slot.is_static_alloca()
                && slot.operand(0).as_unsigned() == Some(1)
                && slot.element_type().is_sized()
                && markers_of(*slot).into_iter().any(is_start)
        };
        let slots = function.entry().instructions().filter(|slot| are_plain && is_marked(slot));
        let mut slots: Vec<_> = slots.map(|slot| (slot, function.module().size_of(slot.element_type()))).collect();
        slots.sort_by_key(|&(_, bytes)| Reverse(bytes));
        slots.truncate(Slots::BITS as usize);

        let of_slot = |(number, &(slot, _))| markers_of(slot).into_iter().map(move |it| (it, (number, is_start(it))));
        let (markers, graph) = (slots.iter().enumerate().flat_map(of_slot).collect(), BlockGraph::new(function));
        let mut lifetimes = Self { slots, markers, alive_at_start: vec![0; graph.blocks.len()], graph };
        let mut pending: Vec<_> = lifetimes.graph.nodes().rev().collect();
        while let Some(node) = pending.pop() {
            let alive = lifetimes.walk(node, |_, _| {});
            for &next in &lifetimes.graph.successors[node] {
                if alive & !lifetimes.alive_at_start[next] != 0 {
                    lifetimes.alive_at_start[next] |= alive;
                    pending.push(next);
                }
            }
        }
        lifetimes
    }

    /// Shows `visit` each instruction of a block with what is alive before it, and gives what is alive at the end.
    fn walk(&self, node: usize, mut visit: impl FnMut(Value<'ir>, Slots)) -> Slots {
        self.graph.blocks[node].instructions().fold(self.alive_at_start[node], |alive, instruction| {
            visit(instruction, alive);
            match self.markers.get(&instruction) {
                Some(&(slot, true)) => alive | 1 << slot,
                Some(&(slot, false)) => alive & !(1 << slot),
                None => alive,
            }
        })
    }

    /// Tells whether two slots, by their positions, may be alive at once.
    pub fn overlaps(&self) -> impl Fn(usize, usize) -> bool + use<> {
        let mut alive_at_birth: Vec<Slots> = vec![0; self.slots.len()];
        for node in self.graph.nodes() {
            self.walk(node, |instruction, alive| {
                if let Some(&(slot, true)) = self.markers.get(&instruction) {
                    alive_at_birth[slot] |= alive;
                }
            });
        }
        move |one, other| (alive_at_birth[one] >> other | alive_at_birth[other] >> one) & 1 != 0
    }

    /// The slots that are dead at every instruction that `is_wanted` accepts.
    pub fn dead_at(&self, is_wanted: impl Fn(Value<'ir>) -> bool) -> Vec<Value<'ir>> {
        let mut ever_alive = 0;
        for node in self.graph.nodes() {
            self.walk(node, |instruction, alive| ever_alive |= if is_wanted(instruction) { alive } else { 0 });
        }
        self.slots.iter().zip(0..).filter(|&(_, at)| ever_alive >> at & 1 == 0).map(|(&(slot, _), _)| slot).collect()
    }
}
