//! Where IGC emulates 64-bit integers, it takes a shift by the constant 0 for one by less than 32, and so shifts the
//! other half by 32, which the hardware reads as 0. Only its optimiser spares it such shifts, and that may be off.

use crate::{
    ir::{Module, Opcode},
    rebuild::walk::rewrite_each,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    rewrite_each(module, |shift| {
        let is_shift = matches!(shift.opcode(), Some(Opcode::Shl | Opcode::LShr | Opcode::AShr));
        (is_shift && shift.operand(1).is_zero()).then(|| shift.operand(0))
    });
}
