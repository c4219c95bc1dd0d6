//! Keeps LLVM from taking a choice between compared floats for a minimum or a maximum.
//!
//! Its rewrites of those lose the sign of a zero, or let a NaN through, whatever the flags say: `x >= 0 ? x : 0` on a
//! widened `half` becomes `x > 0 ? x : 0`. With a fence on what is compared, no arm of the choice is the same value.

use crate::ir::{Builder, Flags, FloatPredicate, Function, Opcode, Value};

const FENCE: &str = "llvm.arithmetic.fence";

/// Runs `optimise` with the fences in place. They come off afterwards, so the next passes see what has become constant.
pub fn with_fences(function: Function<'_>, optimise: impl FnOnce()) {
    let mut is_fenced = false;
    for test in function.instructions().into_iter().filter(|&it| is_strict_order(it)) {
        let Some(index) = test.operands().position(|operand| !operand.is_constant()) else { continue };
        let value = test.operand(index);
        test.set_operand(index, Builder::before(test).call_intrinsic(FENCE, &[value.ty()], &[value]));
        is_fenced = true;
    }
    optimise();
    let fences = is_fenced.then(|| function.instructions()).into_iter().flatten();
    for fence in fences.filter(|it| it.called_intrinsic().is_some_and(|name| name == FENCE)) {
        // The input may have fences of its own, against reassociation.
        if fence.uses().iter().all(|used| used.user.is(Opcode::FCmp) || used.user.is(Opcode::Phi)) {
            fence.replace_with(fence.operand(0));
        }
    }
}

fn is_strict_order(test: Value<'_>) -> bool {
    use FloatPredicate::*;
    test.is(Opcode::FCmp)
        && matches!(test.float_predicate(), Olt | Ole | Ogt | Oge | Ult | Ule | Ugt | Uge)
        && !test.flags().has(Flags::NO_NANS.and(Flags::NO_SIGNED_ZEROS))
}
