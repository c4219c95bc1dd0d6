//! IGC emulates 32-bit division, and merges two emulations with the same operands even if only one is signed. Which
//! operands are the same is known only after it has inlined. So in a module with both kinds, the signed ones divide
//! magnitudes, as the emulation would.

use crate::{
    ir::{Builder, Module, Opcode, Value},
    rebuild::walk::rewrite_each,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    if module.instructions().any(|it| is_emulated(it, [Opcode::UDiv, Opcode::URem])) {
        rewrite_each(module, |it| is_emulated(it, [Opcode::SDiv, Opcode::SRem]).then(|| by_magnitudes(it)));
    }
}

/// IGC narrows a division of 64 bits if it can.
fn is_emulated(division: Value<'_>, opcodes: [Opcode; 2]) -> bool {
    opcodes.iter().any(|&opcode| division.is(opcode))
        && division.ty().scalar().int_bits() >= Some(32)
        && !division.operand(1).is_constant()
}

fn by_magnitudes<'ir>(division: Value<'ir>) -> Value<'ir> {
    let (builder, ty) = (Builder::before(division), division.ty());
    let top_bit = ty.constant(ty.scalar().int_bits().expect("an integer") - 1);
    let sign = |value| builder.binary(Opcode::AShr, value, top_bit);
    let negated_if = |sign: Value<'ir>, value| builder.sub(builder.xor(value, sign), sign);
    let (dividend, divisor) = (division.operand(0), division.operand(1));
    let signs = (sign(dividend), sign(divisor));
    let (opcode, sign) = match division.is(Opcode::SDiv) {
        true => (Opcode::UDiv, builder.xor(signs.0, signs.1)),
        false => (Opcode::URem, signs.0),
    };
    negated_if(sign, builder.binary(opcode, negated_if(signs.0, dividend), negated_if(signs.1, divisor)))
}
