//! IGC aborts on `OpLogicalEqual` and `OpLogicalNotEqual` of vectors, so those are compared as integers.

use crate::{
    ir::{Builder, IntPredicate, Module, Opcode, Value},
    rebuild::walk::rewrite_each,
    session::Session,
    target::legal::is_boolean,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    rewrite_each(module, compare_integers);
}

fn compare_integers<'ir>(instruction: Value<'ir>) -> Option<Value<'ir>> {
    let (predicate, signed) = match instruction.opcode()? {
        Opcode::Xor => (IntPredicate::Ne, false),
        Opcode::ICmp => (instruction.int_predicate(), true),
        _ => return None,
    };
    let ty = Some(instruction.operand(0).ty()).filter(|&ty| is_boolean(ty) && ty.lanes().is_some())?;
    let builder = Builder::before(instruction);
    let extended = |at| builder.resize(instruction.operand(at), ty.with_scalar(ty.context().int(32)), signed);
    Some(builder.compare(predicate, extended(0), extended(1)))
}
