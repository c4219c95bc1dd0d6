//! IGC folds `-x` and `|x|` into the instruction that uses them, as a source modifier. The device applies a modifier
//! with more bits than the type has, so the least integer does not wrap, and is positive in a comparison, a division
//! or a conversion. Where that may happen, the result goes through an `xor` with a zero that IGC cannot see.

use crate::{
    ir::{Builder, Flags, IntPredicate, Module, Opcode, Space, Value},
    rebuild::opaque,
    session::Session,
    target::mangling::base_name,
};

const MAGNITUDES: [&str; 2] = ["abs", "__spirv_ocl_s_abs"];

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        let mut negations = function.instructions();
        negations.retain(|&it| it.ty().scalar().int_bits().is_some_and(|bits| bits >= 8) && may_wrap_visibly(it));
        if negations.is_empty() {
            continue;
        }
        let zero = opaque::zero_in_any_bit(&Builder::before(function.after_allocas()));
        for negation in negations {
            let (builder, uses) = (Builder::after(negation), negation.uses());
            let (ty, zero) = (negation.ty(), builder.resize(zero, negation.ty().scalar(), true));
            let zeros = ty.lanes().map_or(zero, |lanes| builder.assemble(ty, &vec![zero; lanes as usize]));
            let same = builder.xor(negation, zeros);
            uses.into_iter().for_each(|used| used.user.set_operand(used.index, same));
        }
    }
}

fn may_wrap_visibly(value: Value<'_>) -> bool {
    use Opcode::*;
    let may_be_least = |operand: Value<'_>| !matches!(operand.opcode(), Some(ZExt | SExt | LShr));
    let is_negated_power = |factor: i64| factor < 0 && factor.unsigned_abs().is_power_of_two();
    let may_wrap = match (value.opcode(), value.callee()) {
        (Some(Sub), _) if value.operand(0).is_zero() => {
            !value.flags().has(Flags::NO_SIGNED_WRAP) && may_be_least(value.operand(1))
        }
        // IGC makes a shift and a negation of it.
        (Some(Mul), _) if value.operands().filter_map(Value::as_signed).any(is_negated_power) => true,
        _ if value.called_intrinsic().is_some_and(|name| name == "llvm.abs") => {
            value.operand(1).is_zero() && may_be_least(value.operand(0))
        }
        (_, Some(callee)) if callee.is_declaration() && MAGNITUDES.contains(&base_name(&callee.name())) => {
            may_be_least(value.operand(0))
        }
        _ => return false,
    };
    // IGC narrows what is only truncated, and then it may wrap in any case.
    value.uses().into_iter().any(|used| (may_wrap || used.user.is(Trunc)) && may_read_the_sign(used.user, true))
}

/// IGC may move a negation past one step of arithmetic, as from `-x * y` to `-(x * y)`.
fn may_read_the_sign(user: Value<'_>, may_move: bool) -> bool {
    use {IntPredicate::*, Opcode::*};
    match user.opcode() {
        Some(Add | Sub | Mul | Shl) => may_move && user.uses().iter().any(|used| may_read_the_sign(used.user, false)),
        Some(And | Or | Xor | ZExt | Gep) => false,
        Some(ICmp) => !(matches!(user.int_predicate(), Eq | Ne) && user.operand(1).is_zero()),
        Some(Store) => matches!(user.operand(1).ty().space(), Some(Space::PRIVATE | Space::GENERIC)),
        _ => true,
    }
}
