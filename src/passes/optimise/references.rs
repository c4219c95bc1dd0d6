//! Unoptimised code does not say that a reference is never null, so each `Option` of one would be tested at run time.

use crate::{
    dialect,
    ir::{Builder, Function, IntPredicate, Module, Opcode, Optimiser, Set, Value},
};

/// Bounds the search behind one pointer.
const MOST_STEPS: usize = 32;

/// Says so in the library functions that take a reference.
pub fn assume_not_null(module: Module<'_>) {
    for function in module.definitions().into_iter().filter(|it| dialect::takes_reference(&it.name())) {
        if let Some(pointer) = function.parameters().into_iter().next().filter(|it| it.ty().is_pointer()) {
            let builder = Builder::before(function.after_allocas());
            builder.call_intrinsic("llvm.assume", &[], &[builder.is_not_zero(pointer)]);
        }
    }
}

/// Folds the tests of a pointer that goes round a loop from a start that is not null, which LLVM does not follow.
pub fn fold_null_tests<'ir>(function: Function<'ir>, optimiser: &Optimiser) {
    let is_test = |it: &Value<'_>| it.is(Opcode::ICmp) && it.operand(1).ty().is_pointer() && it.operand(1).is_zero();
    let mut tests = function.instructions();
    tests.retain(|it| is_test(it) && matches!(it.int_predicate(), IntPredicate::Eq | IntPredicate::Ne));
    optimiser.analyse(function, |facts| tests.retain(|&test| is_never_null(test, |it, at| facts.is_not_null(it, at))));
    for test in tests {
        test.replace_with(test.ty().constant(test.int_predicate() == IntPredicate::Ne));
    }
}

fn is_never_null<'ir>(test: Value<'ir>, is_known: impl Fn(Value<'ir>, Value<'ir>) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![(test.operand(0), test)], Set::default());
    for _ in 0..MOST_STEPS {
        let Some((pointer, at)) = pending.pop() else { return true };
        match pointer.opcode() {
            _ if is_known(pointer, at) => {}
            Some(Opcode::Gep) if pointer.is_in_bounds() => pending.push((pointer.operand(0), at)),
            Some(Opcode::Select) => pending.extend(pointer.operands().skip(1).map(|arm| (arm, at))),
            Some(Opcode::Phi) if !seen.insert(pointer) => {}
            Some(Opcode::Phi) => {
                pending.extend(pointer.incoming().into_iter().map(|(it, from)| (it, from.terminator())))
            }
            _ => return false,
        }
    }
    false
}
