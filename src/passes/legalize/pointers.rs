//! Operations on pointers that the back end or IGC does not take.

use crate::ir::{Builder, Function, Map, Opcode, Value};

pub fn expand(instruction: Value<'_>) -> Option<Value<'_>> {
    match instruction.opcode()? {
        // IGC lacks `OpPtrEqual`.
        Opcode::ICmp if instruction.operand(0).ty().is_pointer() => {
            let builder = Builder::before(instruction);
            let [left, right] =
                [0, 1].map(|at| builder.reinterpret(instruction.operand(at), builder.context().int(64)));
            Some(builder.compare(instruction.int_predicate(), left, right))
        }
        Opcode::PtrToAddr => {
            Some(Builder::before(instruction).cast(Opcode::PtrToInt, instruction.operand(0), instruction.ty()))
        }
        Opcode::BitCast if instruction.ty() == instruction.operand(0).ty() => Some(instruction.operand(0)),
        _ => None,
    }
}

/// Null is null in every space, also where SPIR-V has no cast between the two.
pub fn fold_null_casts(function: Function<'_>) {
    let mut done = Map::default();
    for instruction in function.instructions() {
        for (index, operand) in instruction.operands().enumerate().filter(|(_, it)| it.is_compound_constant()) {
            instruction.set_operand(index, operand.rewrite_constant(&mut done, fold_null_cast));
        }
        if instruction.is(Opcode::AddrSpaceCast) && instruction.operand(0).is_zero() {
            instruction.replace_with(instruction.ty().zero());
        }
    }
}

pub fn fold_null_cast<'ir>(constant: Value<'ir>, operands: &[Value<'ir>]) -> Value<'ir> {
    match operands {
        [source] if constant.is(Opcode::AddrSpaceCast) && source.is_zero() => constant.ty().zero(),
        [] => constant,
        _ => constant.constant_with_operands(operands, constant.ty()),
    }
}
