//! The back end turns `zext (trunc x)` into a mask of `x`, and forgets to narrow an `x` that is wider than the
//! result. So the mask is written here, on an operand of the right width.

use crate::{
    ir::{Builder, Module, Opcode, Value},
    rebuild::walk::rewrite_each,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    rewrite_each(module, mask_truncation);
}

fn mask_truncation(extension: Value<'_>) -> Option<Value<'_>> {
    let truncation = source(extension.is(Opcode::ZExt).then(|| extension.operand(0))?);
    let mut wide = source(truncation.is(Opcode::Trunc).then(|| truncation.operand(0))?);
    // The back end merges truncations first.
    while wide.is(Opcode::Trunc) {
        wide = source(wide.operand(0));
    }
    let (ty, kept_bits) = (extension.ty(), truncation.ty().scalar().int_bits()?);
    (wide.ty().scalar().int_bits() > ty.scalar().int_bits() && kept_bits < 64).then(|| {
        let builder = Builder::before(extension);
        builder.and(builder.resize(wide, ty, false), ty.constant((1u64 << kept_bits) - 1))
    })
}

/// Looks through the casts that change nothing, as the back end does.
fn source(mut value: Value<'_>) -> Value<'_> {
    while value.is(Opcode::BitCast) && value.operand(0).ty() == value.ty() {
        value = value.operand(0);
    }
    value
}
