//! IGC's optimiser turns the usual tests for overflow into `llvm.*.with.overflow`, and may then merge two such calls in a
//! phi, as in a loop that multiplies until it overflows. Its legaliser deletes the call and leaves the phi.
//!
//! IGC makes the phi itself, so each such test gets an operand that it cannot see through, in a loop or not.

use crate::{
    ir::{Builder, Module, Opcode, Value},
    rebuild::opaque,
    session::Session,
};

/// How many casts, masks, shifts and biases may lie between an exact result and its test.
const MOST_STEPS: usize = 3;

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        let tests: Vec<_> =
            function.instructions().into_iter().filter_map(|it| Some((it, telling_side(it)?))).collect();
        if tests.is_empty() {
            continue;
        }
        let zero = opaque::zero_in_any_bit(&Builder::before(function.after_allocas()));
        for (test, side) in tests {
            let (builder, operand) = (Builder::before(test), test.operand(side));
            test.set_operand(side, builder.xor(operand, builder.resize(zero, operand.ty(), true)));
        }
    }
}

/// The operand by which IGC would know this as a test for overflow.
fn telling_side(test: Value<'_>) -> Option<usize> {
    if !test.is(Opcode::ICmp) || test.operand(0).ty().int_bits().is_none() {
        return None;
    }
    (0..2).find(|&side| {
        let (this, other) = (test.operand(side), test.operand(1 - side));
        let tests_the_range_of = |exact| match other.as_signed() {
            Some(0) => this != exact,
            Some(number) => is_at_a_limit(number),
            None => exact_result_behind(other).is_some(),
        };
        undoes_a_product(this) || exact_result_behind(this).is_some_and(tests_the_range_of)
    })
}

/// `MAX / x`, or `x * y / x`. Equal operands are not asked for, here or above: unoptimised code loads each anew.
fn undoes_a_product(value: Value<'_>) -> bool {
    let is_quotient = value.is(Opcode::UDiv) || value.is(Opcode::SDiv);
    is_quotient && (value.operand(0).as_signed() == Some(-1) || value.operand(0).is(Opcode::Mul))
}

/// The unsigned product or the signed sum, computed in a wider type, that `value` is or comes from.
fn exact_result_behind(value: Value<'_>) -> Option<Value<'_>> {
    use Opcode::*;
    let is_exact = |it: Value<'_>, opcode, extension| it.is(opcode) && it.operands().all(|it| it.is(extension));
    let steps = std::iter::successors(Some(value), |it| match it.opcode()? {
        Trunc | ZExt | SExt => Some(it.operand(0)),
        And | LShr | AShr | Shl | Add if it.operand(1).is_constant() => Some(it.operand(0)),
        _ => None,
    });
    steps.take(MOST_STEPS + 1).find(|&it| is_exact(it, Mul, ZExt) || is_exact(it, Add, SExt))
}

/// Whether it is the least or the greatest value of an integer type, or next to that.
fn is_at_a_limit(number: i64) -> bool {
    [7, 8, 15, 16, 31, 32].into_iter().any(|bits| number.unsigned_abs().abs_diff(1 << bits) <= 1)
}
