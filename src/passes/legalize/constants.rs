//! Turns constant expressions into instructions, since they hide operations from the other passes. The builder folds
//! operations on the addresses of variables into new ones, so this runs more than once.

use crate::{
    ir::{Function, Map, Module, Opcode, Value},
    rebuild::constants::{expand_constants, fold_null_cast},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        fold_null_casts(function);
        expand_constants(function, Value::is_constant_expression);
    }
}

/// Null is null in every space, also where SPIR-V has no cast between the two.
fn fold_null_casts(function: Function<'_>) {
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
