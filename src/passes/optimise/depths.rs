//! Proves how deep a recursion can go, so that its stack need be no larger.
//!
//! It follows the ranges of the integer parameters from the kernels down, and through a recursion one level at a time,
//! until no call is left that can run. That finds a depth that counts down or up to a limit, and a length that shrinks.
//! The stack is still checked, so a work-item could at worst stop.

use super::{bounds::Bounds, range::Range};
use crate::{
    analysis::call_graph::{callees_first, callers_of, recursive_groups},
    ir::{Function, Linkage, Map, Module, Optimiser, Set, Slot, Use},
    target::stops::PROVED_DEPTH,
};

/// A deeper recursion would save little of the usual stack.
const MOST_LEVELS: usize = 130;
/// Bounds the instructions that are looked at for one recursion.
const MOST_WORK: usize = 200_000;

/// For each function that may be called, the range of each parameter. It is empty for what is no integer.
type Calls<'ir> = Map<Function<'ir>, Vec<Range>>;

pub fn prove(module: Module<'_>, optimiser: &Optimiser) {
    let groups = recursive_groups(module);
    let group_of: Map<_, _> = groups.iter().flat_map(|group| group.iter().map(move |&it| (it, group))).collect();
    let leading = callers_of(module, group_of.keys().copied());
    let (mut calls, mut done) = (Calls::default(), Set::default());
    for function in callees_first(module).into_iter().rev().filter(|function| leading.contains(function)) {
        let group = group_of.get(&function).map_or(vec![function], |&group| group.clone());
        if !done.insert(group[0]) {
            continue;
        }
        let is_open = |function: Function<'_>| function.linkage() != Linkage::Internal || function.is_address_taken();
        let entry = |&it| if is_open(it) { Some((it, anything(it))) } else { Some((it, calls.remove(&it)?)) };
        let first = group.iter().filter_map(entry).collect();
        match descend(&group, first, &mut calls, optimiser) {
            Some(depth) if group_of.contains_key(&function) => {
                group.iter().for_each(|it| it.set_string_attribute(Slot::Function, PROVED_DEPTH, &depth.to_string()));
            }
            Some(_) => {}
            None => group.iter().for_each(|&member| add_calls(member, &anything(member), &mut calls, optimiser)),
        }
    }
}

/// Gives the number of levels, and adds to `outside` what they call beyond the group.
fn descend<'ir>(
    group: &[Function<'ir>],
    mut level: Calls<'ir>,
    outside: &mut Calls<'ir>,
    optimiser: &Optimiser,
) -> Option<usize> {
    let size: usize = group.iter().map(|member| member.instruction_count()).sum();
    for depth in 0..=MOST_LEVELS.min(MOST_WORK / size) {
        if level.is_empty() {
            return Some(depth);
        }
        for (&member, parameters) in group.iter().filter_map(|member| level.get_key_value(member)) {
            add_calls(member, parameters, outside, optimiser);
        }
        let next: Calls<'ir> = group.iter().filter_map(|member| outside.remove_entry(member)).collect();
        if next == level {
            break;
        }
        level = next;
    }
    None
}

fn anything(function: Function<'_>) -> Vec<Range> {
    let bits = function.parameters().into_iter().map(|parameter| parameter.ty().int_bits().filter(|&bits| bits <= 64));
    bits.map(|bits| bits.map_or(Range::EMPTY, Range::all_signed)).collect()
}

fn add_calls<'ir>(caller: Function<'ir>, parameters: &[Range], calls: &mut Calls<'ir>, optimiser: &Optimiser) {
    let bounds = Bounds::given(caller, parameters, optimiser);
    for user in bounds.blocks_that_can_run().into_iter().flat_map(|block| block.instructions()) {
        let Some(callee) = user.callee().filter(|callee| !callee.is_declaration()) else { continue };
        let all = anything(callee);
        let known = calls.entry(callee).or_insert_with(|| vec![Range::EMPTY; all.len()]);
        for (index, all) in all.into_iter().enumerate().filter(|(_, all)| !all.is_empty()) {
            known[index] = known[index].hull(bounds.at(Use { user, index }).read_as(all));
        }
    }
}
