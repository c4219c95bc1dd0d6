//! Joins the copies that a host's optimiser made of a barrier.
//!
//! To rustc a barrier is an ordinary call. Given `if id < 32 { a } barrier(); if id < 16 { b }`, it sees that who
//! skips `a` skips `b`, and gives those work-items a barrier of their own. On the device all have to reach the same
//! one. So where a branch that may differ between work-items leads to different next barriers, these become one:
//!
//! ```text
//! left:  barrier(); goto x          left:  goto joined
//! right: barrier(); goto y    =>    right: goto joined
//!                                   joined: barrier(); goto (came from left ? x : y)
//! ```
//!
//! Each work-item still does the same things in the same order, so joining calls that were never one is harmless.

use std::collections::BTreeSet;

use crate::{
    analysis::{collectives::Waiting, control_flow::Predecessors, notes::Note},
    dialect,
    ir::{Block, Builder, Function, Map, Module, Opcode, Set, Value},
    rebuild::{
        signature::{call_in_place_of, same_positions},
        slots::{distant_uses, pass_through_memory},
    },
    session::Session,
    target::mangling::base_name,
};

const SAME_IN_A_GROUP: &[&str] =
    &["get_group_id", "get_num_groups", "get_local_size", "get_global_size", "get_global_offset", "get_work_dim"];

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if !Note::UnprotectedBarriers.is_in(module) {
        return;
    }
    let waiting = Waiting::new(module);
    for function in module.definitions().into_iter().filter(|&function| waiting.includes(function)) {
        let mut calls = function.instructions();
        calls.retain(|&call| waiting.at(call) && call.is(Opcode::Call));
        let mut varying = varying_values(function);
        let mut joined_any = false;
        while let Some(copies) = find_copies(function, &calls, &varying) {
            let callee = copies[0].callee();
            if copies.iter().any(|copy| copy.callee() != callee) {
                session.warning(
                    copies[0],
                    "work-items of one group may reach different barriers here",
                    format!(
                        "make every work-item take the same path to each barrier; if the source does, the optimiser \
                         changed it, {}",
                        dialect::HOW_TO_KEEP_BARRIERS
                    ),
                );
                break;
            }
            calls.retain(|call| !copies.contains(call));
            calls.push(join(&copies, &mut varying));
            joined_any = true;
        }
        if joined_any {
            pass_values_through_slots(function);
        }
    }
}

/// The values that may differ within a work-group, judged by the flow of data.
fn varying_values(function: Function<'_>) -> Set<Value<'_>> {
    let is_source = |instruction: &Value<'_>| match instruction.opcode() {
        Some(Opcode::Alloca | Opcode::AtomicRmw | Opcode::CmpXchg) => true,
        Some(Opcode::Call) => instruction
            .callee()
            .is_none_or(|callee| !callee.is_intrinsic() && !SAME_IN_A_GROUP.contains(&base_name(&callee.name()))),
        _ => false,
    };
    let mut pending: Vec<_> = function.instructions().into_iter().filter(is_source).collect();
    pending.extend(function.parameters().into_iter().filter(|_| !function.is_kernel()));
    let mut varying: Set<_> = pending.iter().copied().collect();
    while let Some(value) = pending.pop() {
        pending.extend(value.uses().into_iter().map(|slot| slot.user).filter(|&user| varying.insert(user)));
    }
    varying
}

/// Calls of which some come next on only one side of a varying branch, and the rest only on the other.
fn find_copies<'ir>(
    function: Function<'ir>,
    calls: &[Value<'ir>],
    varying: &Set<Value<'ir>>,
) -> Option<Vec<Value<'ir>>> {
    let numbers: Map<_, _> = calls.iter().copied().zip(0..).collect();
    let first_in = |block: Block<'ir>| Some((block, *block.instructions().find_map(|it| numbers.get(&it))?));
    let firsts: Map<_, usize> = function.blocks().filter_map(first_in).collect();
    let predecessors = Predecessors::new(function);
    let mut next_calls: Map<_, BTreeSet<_>> = Map::default();
    for (&block, &number) in &firsts {
        for earlier in predecessors.leading_to([block], |earlier| !firsts.contains_key(&earlier)) {
            next_calls.entry(earlier).or_default().insert(number);
        }
    }

    let blocks = function.blocks_in_dominance_order();
    blocks.into_iter().filter(|block| varying.contains(&block.terminator())).find_map(|block| {
        let sides: Vec<_> = block.successors().iter().filter_map(|side| next_calls.get(side)).collect();
        let widest = sides.iter().max_by_key(|side| side.len())?;
        let other = sides.iter().find(|side| !side.is_subset(widest))?;
        Some(widest.symmetric_difference(other).map(|&number| calls[number]).collect())
    })
}

/// Returns the one call. Values may no longer dominate their uses.
fn join<'ir>(copies: &[Value<'ir>], varying: &mut Set<Value<'ir>>) -> Value<'ir> {
    let model = copies[0];
    let split = |&copy: &Value<'ir>| (copy.block(), Block::split_off_tail(copy, "joined.next"));
    let halves: Vec<_> = copies.iter().map(split).collect();
    let joined = halves[0].1.insert_before("joined");
    let builder = Builder::at_end(joined);
    builder.use_location_of(model);
    let merge = |value_of: &dyn Fn(usize) -> Value<'ir>| {
        if (1..copies.len()).all(|index| value_of(index) == value_of(0)) && value_of(0).is_constant() {
            return value_of(0);
        }
        let phi = builder.phi(value_of(0).ty());
        halves.iter().enumerate().for_each(|(index, &(before, _))| phi.add_incoming(value_of(index), before));
        phi
    };
    let came_from = merge(&|index| builder.int(32, index as u64));
    let arguments: Vec<_> = (0..model.argument_count()).map(|at| merge(&|index| copies[index].operand(at))).collect();
    let callee = model.callee().expect("a direct call");
    let call = call_in_place_of(&builder, model, callee, &arguments, &vec![None; arguments.len()]);
    call.copy_attributes(*callee, &same_positions(arguments.len()));
    let cases: Vec<_> = halves.iter().zip(0u64..).map(|(half, index)| (builder.int(32, index), half.1)).collect();
    varying.insert(builder.switch(came_from, cases[0].1, &cases[1..]));

    for (&copy, &(before, _)) in copies.iter().zip(&halves) {
        before.terminator().set_successor(0, joined);
        if copy.is_used() {
            // Each copy's result has to outlive the next run of the joined call.
            let result = Builder::before(copy).phi(copy.ty());
            result.add_incoming(call, joined);
            copy.replace_uses_with(result);
        }
        varying.remove(&copy);
        copy.erase();
    }
    call
}

/// Mends dominance. The pipeline's `mem2reg` turns the slots back into values.
fn pass_values_through_slots(function: Function<'_>) {
    for value in function.instructions() {
        if value.block() != function.entry() && !distant_uses(value).is_empty() {
            let builder = Builder::after(value);
            pass_through_memory(value, builder.entry_alloca(value.ty(), builder.module().alignment_of(value.ty())));
        }
    }
}
