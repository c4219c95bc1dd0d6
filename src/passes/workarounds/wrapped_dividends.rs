//! Given `x / n` and `x % n`, IGC derives those of `x + 1` from them, even if that sum wraps. It needs both
//! instructions for this, so beside a division a remainder is computed from the quotient.

use crate::{
    ir::{Builder, Module, Opcode, Set, Value},
    rebuild::walk::rewrite_each,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let has_variable_divisor = |it: Value<'_>, opcode| it.is(opcode) && !it.operand(1).is_constant();
    let divisions = module.instructions().filter(|&it| has_variable_divisor(it, Opcode::UDiv));
    let types: Set<_> = divisions.map(|division| division.ty().scalar()).collect();
    rewrite_each(module, |it| {
        (has_variable_divisor(it, Opcode::URem) && types.contains(&it.ty().scalar())).then(|| from_quotient(it))
    });
}

/// `x + n + !(x / n) * n`. IGC would fold the plain `x - x / n * n` back, before it finds that two quotients are one.
fn from_quotient(remainder: Value<'_>) -> Value<'_> {
    let (builder, dividend, divisor) = (Builder::before(remainder), remainder.operand(0), remainder.operand(1));
    let quotient = builder.binary(Opcode::UDiv, dividend, divisor);
    builder.add(builder.add(dividend, divisor), builder.mul(builder.not(quotient), divisor))
}
