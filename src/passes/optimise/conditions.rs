//! The comparisons that hold on one side of a branch.

use crate::ir::{Block, IntPredicate, Opcode, Use, Value};

/// Bounds the search through one condition.
const MOST_STEPS: usize = 64;
/// A larger switch tells nothing.
const MOST_CASES: usize = 5;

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

pub type Test<'ir> = (Value<'ir>, IntPredicate, Value<'ir>);

/// Each block that a terminator leads to, with what holds on the way there.
pub fn of_each_side(branch: Value<'_>) -> Vec<(Block<'_>, Vec<Test<'_>>)> {
    let mut sides: Vec<_> = branch.successors().into_iter().map(|side| (side, Vec::new())).collect();
    if is_fork(branch) {
        for ((_, tests), outcome) in sides.iter_mut().zip([true, false]) {
            tests.extend(implied_by(branch, outcome, |_| true).into_iter().map(|it| (it.left, it.predicate, it.right)));
        }
    } else if branch.is(Opcode::Switch) && sides.len() <= MOST_CASES && branch.operand(0).ty().int_bits() <= Some(64) {
        let (value, mut cases) = (branch.operand(0), branch.switch_cases());
        cases.sort_by_key(|(case, _)| case.as_unsigned());
        for (side, tests) in &mut sides {
            let own: Vec<_> = cases.iter().filter(|(_, to)| to == side).map(|&(case, _)| case).collect();
            match own[..] {
                [] => tests.extend(cases.iter().map(|&(case, _)| (value, IntPredicate::Ne, case))),
                [case] if *side != branch.successors()[0] => tests.push((value, IntPredicate::Eq, case)),
                _ => {}
            }
        }
    }
    sides
}
