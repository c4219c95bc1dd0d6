//! Which lanes of a vector may be constant. One lane often is, as in `(x, y, z, 0)`, and says nothing of the others.

use super::{operation::Operation, shape::*};
use crate::ir::{Opcode, Value};

const ALL: u16 = u16::MAX;

/// The shape of a constant, with its lanes.
pub fn of_literal(literal: Value<'_>, shape: Shape) -> Shape {
    let is_defined = |lane: u32| literal.constant_member(lane.into()).is_none_or(|it| !it.is_undefined());
    shape.in_lanes(count(literal).map_or(ALL, |count| set((0..count).map(is_defined))))
}

/// The shape of an instruction's result, with the constants only in the lanes that can have them.
pub fn of_result(instruction: Value<'_>, operation: Operation, operands: &[Shape], shape: Shape) -> Shape {
    if !shape.may_be(CONSTANT | ANY_ARM) {
        return shape.in_lanes(0);
    }
    let width = instruction.operands().next().and_then(count);
    let lane = |index| instruction.operand(index).as_unsigned().filter(|&lane| lane < 16).map(|lane| 1u16 << lane);
    let lanes = match (instruction.opcode(), width) {
        (Some(Opcode::ExtractElement), Some(_)) => {
            if operands[0].lanes() & lane(1).unwrap_or(ALL) != 0 {
                ALL
            } else {
                0
            }
        }
        (Some(Opcode::InsertElement), Some(_)) => {
            lane(2).map_or(ALL, |lane| (operands[0].lanes() & !lane) | (operands[1].lanes() & lane))
        }
        (Some(Opcode::ShuffleVector), Some(width)) if count(instruction).is_some() => {
            let has = |source: u32| operands[(source / width) as usize].lanes() >> (source % width) & 1 == 1;
            set(instruction.shuffle_mask().into_iter().map(|source| source.is_some_and(has)))
        }
        _ if matches!(operation, Operation::Choose | Operation::Call) => shape.lanes(),
        _ if matches!(operation, Operation::Move | Operation::Load(_) | Operation::Store(_)) => ALL,
        _ => shared(instruction, operands),
    };
    shape.in_lanes(lanes)
}

/// The lanes in which all the float vectors among the operands have constants. A `dot` needs them in every lane.
fn shared(instruction: Value<'_>, operands: &[Shape]) -> u16 {
    let vectors = instruction.operands().zip(operands).filter(|(it, shape)| is_float(it.ty()) && shape.lanes() != 0);
    let lanes = vectors.filter_map(|(it, shape)| Some(shape.lanes() | !set((0..count(it)?).map(|_| true))));
    let lanes = lanes.fold(ALL, |all, lanes| all & lanes);
    match count(instruction) {
        Some(count) => lanes & set((0..count).map(|_| true)),
        None if lanes == ALL => ALL,
        None => 0,
    }
}

/// The lanes of a vector that has few enough to tell them apart.
fn count(value: Value<'_>) -> Option<u32> {
    value.ty().lanes().filter(|&lanes| lanes <= u16::BITS)
}

fn set(members: impl Iterator<Item = bool>) -> u16 {
    members.enumerate().map(|(lane, is_member)| u16::from(is_member) << lane).sum()
}
