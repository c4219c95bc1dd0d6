//! Keeps IGC's `LoopDCE` away from the loops that it gets wrong.
//!
//! Where a `select` in a loop has the condition of one of the loop's exits, that pass replaces it with one arm
//! inside the loop and with the other after it. This is wrong after any other exit, and when a trip can bypass this
//! one. IGC makes such selects itself, by inlining and from branches, so they cannot be looked for here.
//!
//! So each such exit gets a condition of its own, `%done | %zero == N`. The `%zero` comes out of a loop that ends on
//! its first trip. IGC sees that in `LoopDeletion`, just after the faulty pass and before it unrolls, and then
//! nothing of this is left. Each exit has another `N`, since passing one tells IGC that its test is false.
//!
//! ```llvm
//! once:
//!   %count = phi [%id, %entry], [%count + 1, %once]
//!   %zero = phi [0, %entry], [%zero + 1, %once]
//!   br (%count == %id), %rest, %once
//! ```

use crate::{
    ir::{Builder, Function, IntPredicate, LoopExit, Map, Module, Opcode, Set, Value},
    rebuild::opaque::first_dimension,
    session::Session,
};

const MARK: &str = "xelower.own_condition";

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        let exits = exits_at_risk(function);
        if !exits.is_empty() {
            let zero = unknown_until_loops_are_deleted(function);
            exits.into_iter().zip(1..).for_each(|(exit, number)| guard(exit, zero, number));
        }
    }
}

fn exits_at_risk(function: Function<'_>) -> Vec<LoopExit<'_>> {
    let mut exits = function.loop_exits();
    let mut counts: Map<_, usize> = Map::default();
    exits.iter().for_each(|exit| *counts.entry(exit.header).or_default() += 1);
    let mut seen = Set::default();
    exits.retain(|exit| {
        let condition = exit.branch.operand(0);
        let is_harmless = counts[&exit.header] == 1 && exit.is_on_every_trip && stays_one_exit(condition);
        !is_harmless && !condition.is_constant() && !condition.has_metadata(MARK) && seen.insert(exit.branch)
    });
    exits
}

/// IGC splits a branch on `and` or `or`, and threads one whose condition turns out to be a phi of constants.
fn stays_one_exit(condition: Value<'_>) -> bool {
    let may_be_merged_constant = |value: Value<'_>| match value.opcode() {
        Some(Opcode::Phi) => value.operands().filter(|it| it.is_constant()).count() > 1,
        Some(Opcode::Call | Opcode::Load | Opcode::ExtractValue | Opcode::ExtractElement | Opcode::Select) => true,
        Some(opcode) => opcode.is_cast() || opcode == Opcode::And,
        None => false,
    };
    condition.is(Opcode::ICmp)
        && !(condition.operands().any(Value::is_constant) && condition.operands().any(may_be_merged_constant))
}

fn unknown_until_loops_are_deleted(function: Function<'_>) -> Value<'_> {
    let builder = Builder::before(function.after_allocas());
    // From a constant start, IGC's constant propagation would see through it too early.
    let id = first_dimension(&builder, "_Z12get_group_idj");
    let mut zero = builder.int(32, 0);
    builder.repeat_until(&[id, zero], |state| {
        zero = state[1];
        let next = state.iter().map(|&number| builder.add(number, number.ty().constant(1))).collect();
        (next, builder.compare(IntPredicate::Eq, state[0], id))
    });
    zero
}

/// On the way that stays in the loop, the old condition is still known.
fn guard<'ir>(exit: LoopExit<'ir>, zero: Value<'ir>, number: u32) {
    let (builder, old) = (Builder::before(exit.branch), exit.branch.operand(0));
    let falsehood = builder.compare(IntPredicate::Eq, zero, builder.int(32, number));
    let new = match exit.branch.is(Opcode::Switch) {
        true => builder.xor(old, builder.select(falsehood, old.ty().constant(-1), old.ty().zero())),
        false if exit.leaves_on_true => builder.or(old, falsehood),
        false => builder.and(old, builder.not(falsehood)),
    };
    new.mark(MARK);
    exit.branch.set_operand(0, new);
}
