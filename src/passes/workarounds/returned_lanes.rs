//! `ConstantCoalescing` moves the one user of a lane up to the vector load that gave it. If that user is a `ret`, the
//! block no longer ends in it, and IGC crashes. IGC makes such loads of neighbouring ones, so a function that stays a
//! call returns what it has loaded through an `xor` with a zero that IGC cannot see, or a pointer moved by that zero.

use crate::{
    ir::{Builder, Function, Module, Opcode, Slot, Value},
    rebuild::opaque::never,
    session::Session,
};

const MARK: &str = "xelower.no_lane";

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        let result = function.signature().result();
        let bits = result.int_bits().or(result.float_bits());
        let is_scalar = result.is_pointer() || bits.is_some_and(|bits| bits >= 8);
        if !is_scalar || !function.has_attribute(Slot::Function, "noinline") || !may_load_a_vector(function) {
            continue;
        }
        for exit in function.blocks().map(|block| block.terminator()).filter(|exit| exit.is(Opcode::Ret)) {
            if may_be_a_lane(exit.operand(0)) && !exit.has_metadata(MARK) {
                let (builder, integer) = (Builder::before(exit), module.context().int(bits.unwrap_or(32)));
                let (value, zero) = (exit.operand(0), builder.resize(never(&builder), integer, false));
                let same = match bits {
                    Some(_) => builder.reinterpret(builder.xor(builder.reinterpret(value, integer), zero), result),
                    None => builder.byte_offset(value, zero),
                };
                exit.set_operand(0, same);
                exit.mark(MARK);
            }
        }
    }
}

fn may_load_a_vector(function: Function<'_>) -> bool {
    let scalars = |it: Value<'_>| match it.opcode() {
        Some(Opcode::Load) => it.ty().lanes().unwrap_or(1),
        Some(Opcode::Call) if it.called_intrinsic().is_none_or(|name| name.starts_with("llvm.mem")) => 2,
        _ => 0,
    };
    function.instructions().into_iter().map(scalars).sum::<u32>() > 1
}

/// A phi is left with one value if IGC folds the branch before it.
fn may_be_a_lane(value: Value<'_>) -> bool {
    let is_loaded = |value: Value<'_>| match value.opcode() {
        Some(Opcode::Load | Opcode::ExtractElement | Opcode::BitCast) => true,
        _ => value.callee().is_some_and(|callee| !callee.is_declaration()),
    };
    is_loaded(value) || (value.is(Opcode::Phi) && value.operands().any(is_loaded))
}
