//! Makes bounds checks fewer.
//!
//! A work-item that fails a check only stops, so it may as well stop earlier if it writes nothing in between. And
//! indices that lie a known distance apart are all in bounds if the lowest leaves room for the highest:
//!
//! ```text
//! check i - w < n                  if !(i - w < n ∸ 2w) {         // ∸ stops at zero
//! check i < n              =>          check i - w < n && i < n && i + w < n
//! check i + w < n                  }
//! ```
//!
//! That quick test can fail where the checks pass, if a sum wraps. So they stay, on a path that is seldom taken.
//! [`neighbours`] does this for checks in a row, and [`trips`] for one check on all the trips of a loop.

pub mod neighbours;
mod polynomial;
pub mod trips;

use super::conditions::{self, Comparison};
use crate::{
    analysis::accesses::underlying_objects,
    ir::{Block, Builder, IntPredicate, Opcode, Use, Value},
    target::stops::MARKER,
};

/// `index < length`, or else a stop.
#[derive(Clone, Copy)]
struct Check<'ir> {
    /// Before any extension to the type of the length.
    index: Value<'ir>,
    extension: Option<Opcode>,
    length: Value<'ir>,
    source: (Use<'ir>, bool),
}

/// A branch of which one side does nothing but stop.
struct Guard<'ir> {
    stop: Block<'ir>,
    /// The arguments of the stop. With a status buffer they differ from guard to guard.
    site: Vec<Value<'ir>>,
    next: Block<'ir>,
    checks: Vec<Check<'ir>>,
}

impl<'ir> Guard<'ir> {
    fn at_end_of(block: Block<'ir>) -> Option<Self> {
        let branch = Some(block.terminator()).filter(|&branch| conditions::is_fork(branch))?;
        let sides = branch.successors();
        let is_stop = |call: &Value<'_>| {
            call.callee().is_some_and(|callee| callee.name() == MARKER) && call.operands().all(Value::is_constant)
        };
        let (failing, call) = (0..2).find_map(|side| Some((side, sides[side].first().filter(is_stop)?)))?;
        let comparisons = conditions::implied_by(branch, failing == 1, |test| test.has_uses(1));
        let checks = comparisons.into_iter().filter_map(Check::of).collect();
        Some(Self { stop: sides[failing], site: call.arguments(), next: sides[1 - failing], checks })
    }
}

impl<'ir> Check<'ir> {
    fn of(test: Comparison<'ir>) -> Option<Self> {
        let Comparison { left, right: length, source, .. } =
            [test, test.swapped()].into_iter().find(|it| it.predicate == IntPredicate::Ult)?;
        let extension = left.opcode().filter(|it| left.is_instruction() && matches!(it, Opcode::ZExt | Opcode::SExt));
        Some(Self { index: if extension.is_some() { left.operand(0) } else { left }, extension, length, source })
    }

    /// The same test of another index and length.
    fn build(self, builder: &Builder<'ir>, index: Value<'ir>, length: Value<'ir>) -> Value<'ir> {
        let index = builder.resize(index, length.ty(), self.extension == Some(Opcode::SExt));
        builder.compare(IntPredicate::Ult, index, length)
    }

    /// Whether all indices pass for all `lengths`, from `lowest` on by up to a count of each of some strides.
    fn build_quick(
        self,
        builder: &Builder<'ir>,
        lowest: Value<'ir>,
        strides: &[(Value<'ir>, Value<'ir>)],
        lengths: &[Value<'ir>],
    ) -> Value<'ir> {
        let long = builder.context().int(64);
        let widened = |value| builder.resize(value, long, false);
        let call = |name, left, right| builder.call_intrinsic(name, &[long], &[left, right]);
        // No index may pass the point where it wraps, or where its extension changes.
        let bits = lowest.ty().int_bits().expect("an integer") - u32::from(self.extension == Some(Opcode::SExt));
        let largest = long.constant((1i128 << bits) - 1);
        let shortest = lengths.iter().fold(largest, |least, &length| call("llvm.umin", least, widened(length)));
        let limit = strides.iter().fold(shortest, |limit, &(stride, count)| {
            let (stride, count) = (widened(stride), widened(count));
            let cannot_wrap = builder.compare(IntPredicate::Ule, builder.or(stride, count), long.constant(u32::MAX));
            builder.select(cannot_wrap, call("llvm.usub.sat", limit, builder.mul(stride, count)), long.zero())
        });
        builder.freeze(builder.compare(IntPredicate::Ult, lowest, builder.resize(limit, lowest.ty(), false)))
    }

    fn remove(self) {
        let (slot, outcome) = self.source;
        slot.user.set_operand(slot.index, self.index.ty().context().int(1).constant(outcome));
    }
}

/// Whether anyone could tell that a work-item stopped before this block and not after it.
fn leaves_a_trace(block: Block<'_>) -> bool {
    const HINTS: [&str; 3] = ["llvm.assume", "llvm.lifetime", "llvm.experimental.noalias"];
    let is_hint = |it: Value<'_>| it.called_intrinsic().is_some_and(|name| HINTS.iter().any(|it| name.starts_with(it)));
    let writes_own_stack = |it: Value<'_>| {
        let objects = (it.is(Opcode::Store) && !it.is_volatile()).then(|| underlying_objects(it.operand(1)));
        objects.flatten().is_some_and(|objects| objects.iter().all(|object| object.is(Opcode::Alloca)))
    };
    block.instructions().any(|it| it.has_effects() && !is_hint(it) && !writes_own_stack(it))
}
