//! IGC takes `x == -1`, used as a 32-bit number, for the carry of `x + 1`, and then for that of `x` plus any constant.
//! So where `x` may be in such a sum, the test gets an operand that IGC cannot see through.

use crate::{
    ir::{Builder, IntPredicate, Module, Opcode, Space, Value},
    rebuild::opaque,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        let mut tests = function.instructions();
        tests.retain(|&test| tested_for_all_ones(test).is_some_and(may_be_in_a_sum));
        if !tests.is_empty() {
            let zero = opaque::zero(&Builder::before(function.after_allocas()));
            tests.into_iter().for_each(|it| it.set_operand(1, Builder::before(it).xor(it.operand(1), zero)));
        }
    }
}

/// `x`, if IGC would write this test as `x == -1` or as its opposite.
fn tested_for_all_ones(test: Value<'_>) -> Option<Value<'_>> {
    use IntPredicate::*;
    if !test.is(Opcode::ICmp) || test.operand(0).ty().int_bits() != Some(32) {
        return None;
    }
    let (left, right) = (test.operand(0), test.operand(1));
    let operand_of =
        |opcode, constant| (left.is(opcode) && left.operand(1).as_signed() == Some(constant)).then(|| left.operand(0));
    match (test.int_predicate(), right.as_signed()) {
        (Eq | Ne | Ult | Uge, Some(-1)) | (Ugt | Ule, Some(-2)) => Some(left),
        (Eq | Ne, Some(0)) => operand_of(Opcode::Add, 1).or(operand_of(Opcode::Xor, -1)),
        (Ult | Uge, None) => operand_of(Opcode::Add, 1).filter(|&addend| addend == right),
        _ => None,
    }
}

/// A sum in a caller or in a callee counts too, since IGC inlines.
fn may_be_in_a_sum(value: Value<'_>) -> bool {
    let is_call = |it: Value<'_>| it.callee().is_some_and(|callee| !callee.is_declaration());
    let comes_from_elsewhere = match value.opcode() {
        _ if value.is_constant() => return false,
        None => !value.function().is_kernel(),
        Some(Opcode::Load) => matches!(value.operand(0).ty().space(), Some(Space::PRIVATE | Space::GENERIC)),
        Some(_) => is_call(value),
    };
    let adds_other_than_one = |sum: Value<'_>| {
        let is_increment = sum.is(Opcode::Add) && sum.operands().any(|it| it.as_signed() == Some(1));
        (sum.is(Opcode::Add) || sum.is(Opcode::Sub)) && sum.operands().any(Value::is_constant) && !is_increment
    };
    comes_from_elsewhere || value.uses().iter().any(|used| adds_other_than_one(used.user) || is_call(used.user))
}
