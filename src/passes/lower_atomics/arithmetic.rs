//! What each atomic leaves in memory, as ordinary instructions, for loops, locks and private memory.

use super::strategy::Access;
use crate::ir::{Builder, IntPredicate, Opcode, RmwOp, Value};

/// The value that `access` leaves where `old` was.
pub fn new_value<'ir>(builder: &Builder<'ir>, access: Access, old: Value<'ir>, operands: &[Value<'ir>]) -> Value<'ir> {
    match access {
        Access::Load => old,
        Access::Store => operands[0],
        Access::CompareExchange => builder.select(same_bits(builder, old, operands[0]), operands[1], old),
        Access::Update(op) => update(builder, op, old, operands[0]),
    }
}

/// Compares the two integers or pointers of a `cmpxchg`.
pub fn same_bits<'ir>(builder: &Builder<'ir>, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
    builder.compare(IntPredicate::Eq, left, right)
}

fn update<'ir>(builder: &Builder<'ir>, op: RmwOp, old: Value<'ir>, operand: Value<'ir>) -> Value<'ir> {
    let ty = old.ty();
    let holds = |predicate| builder.compare(predicate, old, operand);
    let keep_if = |predicate| builder.select(holds(predicate), old, operand);
    let intrinsic = |name| builder.call_intrinsic(name, &[ty], &[old, operand]);
    match op {
        RmwOp::Xchg => operand,
        RmwOp::Add => builder.add(old, operand),
        RmwOp::Sub => builder.sub(old, operand),
        RmwOp::And => builder.and(old, operand),
        RmwOp::Or => builder.or(old, operand),
        RmwOp::Xor => builder.xor(old, operand),
        RmwOp::Nand => builder.not(builder.and(old, operand)),
        RmwOp::Max => keep_if(IntPredicate::Sgt),
        RmwOp::Min => keep_if(IntPredicate::Slt),
        RmwOp::UMax => keep_if(IntPredicate::Ugt),
        RmwOp::UMin => keep_if(IntPredicate::Ult),
        RmwOp::UIncWrap => builder.select(holds(IntPredicate::Uge), ty.zero(), builder.add(old, ty.constant(1))),
        RmwOp::UDecWrap => {
            let wraps = builder.or(builder.is_zero(old), holds(IntPredicate::Ugt));
            builder.select(wraps, operand, builder.sub(old, ty.constant(1)))
        }
        RmwOp::USubCond => builder.select(holds(IntPredicate::Uge), builder.sub(old, operand), old),
        RmwOp::USubSat => builder.select(holds(IntPredicate::Uge), builder.sub(old, operand), ty.zero()),
        RmwOp::FAdd => builder.binary(Opcode::FAdd, old, operand),
        RmwOp::FSub => builder.binary(Opcode::FSub, old, operand),
        RmwOp::FMax => intrinsic("llvm.maxnum"),
        RmwOp::FMin => intrinsic("llvm.minnum"),
        RmwOp::FMaximum => intrinsic("llvm.maximum"),
        RmwOp::FMinimum => intrinsic("llvm.minimum"),
    }
}
