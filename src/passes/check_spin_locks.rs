//! Warns of a spin lock that is released after its loop.
//!
//! The lanes of a hardware thread run in lockstep. The one that wins the lock waits at the loop's exit for the others,
//! which spin until it releases. A loop takes a lock if it ends when one and the same exchange succeeds, or when a
//! ticket comes up. A retry loop computes new operands on each trip, and someone always gets through.

use crate::{
    analysis::{
        call_graph::{callees_first, callers_of},
        graph::{BlockGraph, LoopNest, dominators},
    },
    ir::{Function, IntPredicate, Map, Module, Opcode, Set, Value},
    session::Session,
    target::mangling::base_name,
};

/// Bounds the search through the operands of one attempt.
const MOST_STEPS: usize = 64;
/// How many calls up a test for one work-item is looked for.
const MOST_CALLS: usize = 3;

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if !module.instructions().any(|it| it.is(Opcode::CmpXchg) || it.is(Opcode::AtomicRmw)) {
        return;
    }
    // Unoptimised C passes even an atomic's operands through slots, which only inference has made promotable.
    module.run_llvm_passes("function(mem2reg)");
    let with_atomics = module.instructions().filter(|it| it.ordering().is_some() && it.address().is_some());
    let atomic_users = callers_of(module, with_atomics.map(Value::function));
    // Unoptimised code makes each attempt in a function of its own.
    let mut attempting = Set::default();
    for function in callees_first(module).into_iter().filter(|function| atomic_users.contains(function)) {
        let body = Body::new(function, &atomic_users, &attempting);
        let (looping, single): (Vec<_>, Vec<_>) = body.attempts.iter().partition(|&&it| body.loop_of(it).is_some());
        if let Some(attempt) = looping.into_iter().find(|&attempt| body.spins_until_later(attempt))
            && !runs_in_one_work_item(attempt, MOST_CALLS)
        {
            session.warning(
                attempt,
                "this spin lock is released after its loop, so it hangs when lanes in lockstep contend for it",
                "do the work and release the lock inside the loop, and end the loop on a flag that is written and \
                     read as volatile, so that no optimiser moves them out again",
            );
        }
        if single.into_iter().any(|attempt| !attempt.is(Opcode::Load) && body.never_changes(attempt, |_| true)) {
            attempting.insert(function);
        }
    }
}

/// An object and an offset. Indices that are not constant are left out.
type Place<'ir> = (Value<'ir>, i64);

struct Body<'a, 'ir> {
    graph: BlockGraph<'ir>,
    loops: LoopNest,
    atomic_users: &'a Set<Function<'ir>>,
    attempts: Vec<Value<'ir>>,
    /// The blocks that write each place other than by an attempt. `None` is a call that may write any.
    writers: Map<Option<Place<'ir>>, Vec<usize>>,
}

impl<'a, 'ir> Body<'a, 'ir> {
    fn new(function: Function<'ir>, atomic_users: &'a Set<Function<'ir>>, attempting: &Set<Function<'ir>>) -> Self {
        let graph = BlockGraph::new(function);
        let (mut attempts, mut writers) = (Vec::new(), Map::<_, Vec<_>>::default());
        for (node, block) in graph.blocks.iter().enumerate() {
            for instruction in block.instructions() {
                let callee = instruction.callee().filter(|callee| atomic_users.contains(callee));
                if instruction.is_used() && callee.map_or(is_attempt(instruction), |it| attempting.contains(&it)) {
                    attempts.push(instruction);
                } else if callee.is_some() || (instruction.address().is_some() && !instruction.is(Opcode::Load)) {
                    writers.entry(place_of(instruction)).or_default().push(node);
                }
            }
        }
        Self { loops: LoopNest::new(&graph), graph, atomic_users, attempts, writers }
    }

    fn node_of(&self, value: Value<'ir>) -> Option<usize> {
        self.graph.number(value.parent()?)
    }

    fn loop_of(&self, attempt: Value<'ir>) -> Option<usize> {
        self.loops.innermost(self.node_of(attempt)?)
    }

    fn spins_until_later(&self, attempt: Value<'ir>) -> bool {
        let Some(header) = self.loop_of(attempt) else { return false };
        let is_inside = |value| self.node_of(value).is_some_and(|node| self.loops.contains(header, node));
        let places = [place_of(attempt), None];
        let releases = || places.iter().filter_map(|place| self.writers.get(place)).flatten().copied();
        self.never_changes(attempt, is_inside)
            && self.decides_exit(attempt, header, is_inside)
            && !releases().any(|node| self.loops.contains(header, node))
            && (!attempt.function().is_kernel() || releases().any(|node| node > header))
    }

    /// Whether an attempt has the same operands each time, as far as the instructions that `is_inside` accepts go.
    fn never_changes(&self, attempt: Value<'ir>, is_inside: impl Fn(Value<'ir>) -> bool) -> bool {
        let mut pending: Vec<_> = attempt.operands().collect();
        for _ in 0..MOST_STEPS {
            let Some(value) = pending.pop() else { return true };
            match value.opcode().filter(|_| value.is_instruction() && is_inside(value)) {
                None | Some(Opcode::Alloca) => {}
                // C's compare-exchange keeps the expected value in a slot, which a lock sets back on each trip.
                Some(Opcode::Load) if !value.ty().is_pointer() => {
                    let resets = |user: Value<'ir>| user.is(Opcode::Store) && user.operand(0).is_constant();
                    let slot = value.operand(0).without_pointer_casts();
                    if !slot.is(Opcode::Alloca) || !slot.uses().iter().any(|it| is_inside(it.user) && resets(it.user)) {
                        return false;
                    }
                }
                Some(Opcode::Phi) if value.operands().all(|it| it == value.operand(0)) => {
                    pending.push(value.operand(0))
                }
                Some(Opcode::Phi | Opcode::AtomicRmw | Opcode::CmpXchg) => return false,
                Some(_) if value.callee().is_some_and(|callee| self.atomic_users.contains(&callee)) => return false,
                Some(_) => pending.extend(value.operands()),
            }
        }
        false
    }

    /// Whether the outcome reaches a branch out of the loop: as a value, through a stack slot, or as a flag that a
    /// branch on it sets.
    fn decides_exit(&self, attempt: Value<'ir>, header: usize, is_inside: impl Fn(Value<'ir>) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![attempt], Set::default());
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            if value.is(Opcode::Store) {
                pending.extend(place_of(value).map(|(slot, _)| slot).filter(|slot| slot.is(Opcode::Alloca)));
            } else if let Some(node) = self.node_of(value).filter(|_| value.is_terminator()) {
                let sides = &self.graph.successors[node];
                if sides.iter().any(|&side| !self.loops.contains(header, side)) {
                    return true;
                }
                let near = sides.iter().flat_map(|&side| self.graph.successors[side].iter().copied().chain([side]));
                let phis = near.flat_map(|node| self.graph.blocks[node].phis());
                pending.extend(phis.filter(|phi| phi.operands().all(|it| it.is_constant() || it.is(Opcode::Phi))));
            }
            pending.extend(value.uses().into_iter().map(|slot| slot.user).filter(|&user| is_inside(user)));
        }
        false
    }
}

/// Whether this could take a lock: a test-and-set, or the look at whose turn it is.
fn is_attempt(instruction: Value<'_>) -> bool {
    match instruction.opcode() {
        Some(Opcode::CmpXchg) => instruction.operand(1) != instruction.operand(2),
        Some(Opcode::AtomicRmw) if !instruction.operand(1).is_zero() => {
            matches!(instruction.rmw_operation().as_str(), "xchg" | "or")
        }
        Some(Opcode::Load | Opcode::AtomicRmw) if instruction.ordering().is_some() || instruction.is_volatile() => {
            let is_ticket =
                |it: Value<'_>| it != instruction && it.is(Opcode::AtomicRmw) && it.rmw_operation() == "add";
            instruction.uses().iter().any(|slot| slot.user.is(Opcode::ICmp) && slot.user.operands().any(is_ticket))
        }
        _ => false,
    }
}

/// What an access, or a call by its first pointer, is about.
fn place_of(instruction: Value<'_>) -> Option<Place<'_>> {
    let first_pointer = |call: Value<'_>| call.arguments().iter().position(|argument| argument.ty().is_pointer());
    let index = instruction.address_index().or_else(|| first_pointer(instruction))?;
    let (mut object, mut offset) = (instruction.operand(index).without_pointer_casts(), 0i64);
    for _ in 0..MOST_STEPS {
        let source = match object.opcode() {
            Some(Opcode::Gep) => {
                offset = offset.wrapping_add(object.gep_offset(instruction.module()).0);
                Some(0)
            }
            Some(Opcode::Load) => Some(0),
            Some(Opcode::Call) => first_pointer(object),
            _ => None,
        };
        let Some(index) = source else { break };
        object = object.operand(index).without_pointer_casts();
    }
    Some((object, offset))
}

/// Whether this lies behind a test such as `get_local_id(0) == 0`, so that no two lanes contend.
fn runs_in_one_work_item(instruction: Value<'_>, calls_left: usize) -> bool {
    let is_own_id = |mut value: Value<'_>| {
        while value.opcode().is_some_and(Opcode::is_cast) {
            value = value.operand(0);
        }
        let name = value.callee().map(|callee| callee.name()).unwrap_or_default();
        ["local_id", "global_id", "linear_id"].iter().any(|end| base_name(&name).ends_with(end))
    };
    let function = instruction.function();
    let graph = BlockGraph::new(function);
    let (tree, own) = (dominators(&graph.successors, 0), graph.number(instruction.block()));
    let is_behind_test = |node: usize| {
        let mut entries = graph.predecessors[node].iter().filter(|&&from| from < node);
        let (Some(&from), None) = (entries.next(), entries.next()) else { return false };
        let branch = graph.blocks[from].terminator();
        let Some(test) = branch.operands().find(|operand| operand.is(Opcode::ICmp)) else { return false };
        let side = [IntPredicate::Eq, IntPredicate::Ne].iter().position(|&it| it == test.int_predicate());
        side.is_some_and(|side| branch.successors().get(side) == Some(&graph.blocks[node]))
            && is_own_id(test.operand(0))
            && test.operand(1).is_constant()
    };
    std::iter::successors(own, |&node| tree.parent(node)).any(is_behind_test) || {
        let calls = function.calls();
        calls_left > 0
            && (1..=8).contains(&calls.len())
            && calls.iter().all(|&it| runs_in_one_work_item(it, calls_left - 1))
    }
}
