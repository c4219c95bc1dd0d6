//! The comparisons that hold on one side of a branch.

use crate::ir::{IntPredicate, Opcode, Use, Value};

/// Bounds the search through one condition.
const MOST_STEPS: usize = 64;

#[derive(Clone, Copy)]
pub struct Comparison<'ir> {
    pub left: Value<'ir>,
    pub predicate: IntPredicate,
    pub right: Value<'ir>,
    /// Where the `icmp` is used, and what it gives there.
    pub source: (Use<'ir>, bool),
}

impl Comparison<'_> {
    pub fn swapped(self) -> Self {
        Self { left: self.right, predicate: self.predicate.swapped(), right: self.left, ..self }
    }
}

/// Those on integers of up to 64 bits, if the condition of `branch` is `outcome`. It looks into the `and`s and `or`s
/// that `may_open` accepts.
pub fn implied_by<'ir>(branch: Value<'ir>, outcome: bool, may_open: fn(Value<'ir>) -> bool) -> Vec<Comparison<'ir>> {
    let (mut found, mut pending) = (Vec::new(), vec![Use { user: branch, index: 0 }]);
    for _ in 0..MOST_STEPS {
        let Some(slot) = pending.pop() else { break };
        let test = slot.user.operand(slot.index);
        let decides = |index| test.operand(index).as_unsigned() == Some((!outcome).into());
        let parts: &[usize] = match (test.opcode().filter(|_| test.is_instruction()), outcome) {
            (Some(Opcode::ICmp), _) if test.operand(0).ty().int_bits().is_some_and(|bits| bits <= 64) => {
                let predicate = if outcome { test.int_predicate() } else { test.int_predicate().inverse() };
                let (left, right) = (test.operand(0), test.operand(1));
                found.push(Comparison { left, predicate, right, source: (slot, outcome) });
                &[]
            }
            _ if !may_open(test) => &[],
            (Some(Opcode::And), true) | (Some(Opcode::Or), false) => &[1, 0],
            (Some(Opcode::Select), true) if decides(2) => &[1, 0],
            (Some(Opcode::Select), false) if decides(1) => &[2, 0],
            _ => &[],
        };
        pending.extend(parts.iter().map(|&index| Use { user: test, index }));
    }
    found
}

/// Whether this is a `br` with two different sides.
pub fn is_fork(branch: Value<'_>) -> bool {
    branch.is(Opcode::Br) && matches!(branch.successors()[..], [one, other] if one != other)
}
