//! IGC runs a loop over the start of a small private array for the array's whole length, with the extra trips idle.
//! After it, a value of the last real trip is then that of the next. IGC does this only if the index is that of an
//! `inbounds` step into an array type, so such steps lose that flag.

use crate::{
    analysis::private_arrays::may_be_private,
    ir::{Module, Opcode, TypeKind},
    session::Session,
};

/// `MaxAllocaSize` in `LoopAllocaUpperbound`.
const LONGEST_ARRAY: u64 = 32;

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for step in module.instructions().filter(|it| it.is(Opcode::Gep) && may_be_private(it) && it.operand_count() > 2) {
        let is_short = matches!(step.element_type().kind(), TypeKind::Array(length) if length <= LONGEST_ARRAY);
        if is_short && !step.operand(2).is_constant() {
            step.drop_poison_flags();
        }
    }
}
