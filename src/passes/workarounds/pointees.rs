//! SPIR-V's pointers have element types, which the back end guesses from how a pointer is computed and used. Where
//! it needs two guesses to agree and inserts no cast, the pointer goes through a step of no bytes, which makes it a
//! pointer to `i8` for certain and costs nothing on the device.

use crate::{
    ir::{Builder, Function, Module, Opcode, Use, Value},
    session::Session,
    target::mangling::base_name,
};

/// The back end guesses a parameter's type by searching its callers, and theirs, afresh for each function. That is
/// quadratic in the depth of the calls, so in a module with more functions than this the search is cut short.
const MOST_FUNCTIONS_SEARCHED: usize = 500;

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let definitions = module.definitions();
    if definitions.len() > MOST_FUNCTIONS_SEARCHED {
        for user in definitions.into_iter().flat_map(Function::calls) {
            let passed_on = (0..user.argument_count()).filter(|&index| user.operand(index).is_argument());
            passed_on.for_each(|index| point_to_bytes(Use { user, index }));
        }
    }
    for function in module.functions() {
        if function.is_declaration() && takes_bytes(&function.name()) {
            let calls = function.calls().into_iter().filter(|call| call.argument_count() > 0);
            calls.for_each(|user| point_to_bytes(Use { user, index: 0 }));
        }
    }
    for user in module.instructions() {
        if matches!(user.opcode(), Some(Opcode::Ret | Opcode::Phi)) {
            (0..user.operand_count()).for_each(|index| point_to_bytes(Use { user, index }));
        } else if let Some(index) = user.address_index().filter(|_| user.accessed_type().is_pointer()) {
            shield(Use { user, index });
        }
    }
}

/// The back end retypes an address after the pointer that is kept there. That would shrink a stack slot, or change
/// the stride of a GEP, with no error. An empty step that nothing else uses can have any type.
fn shield(slot: Use<'_>) {
    let address = slot.user.operand(slot.index);
    if !(is_byte_step(address) && address.is_instruction() && address.operand(1).is_zero() && address.uses().len() == 1)
    {
        insert_empty_step(slot);
    }
}

/// Whether a builtin's first operand is only valid, or only links in IGC, as a pointer to bytes.
fn takes_bytes(symbol: &str) -> bool {
    let name = base_name(symbol).trim_start_matches("__");
    matches!(name, "printf" | "spirv_ocl_printf" | "to_global" | "to_local" | "to_private")
        || name.starts_with("spirv_GenericCastToPtrExplicit")
}

fn point_to_bytes(slot: Use<'_>) {
    let pointer = slot.user.operand(slot.index);
    if pointer.ty().is_pointer() && !is_byte_step(pointer) {
        insert_empty_step(slot);
    }
}

fn insert_empty_step(slot: Use<'_>) {
    let pointer = slot.user.operand(slot.index);
    // A stand-in keeps the builder from folding the step away.
    let builder = Builder::for_use(slot);
    let stand_in = builder.freeze(pointer);
    slot.user.set_operand(slot.index, builder.gep(builder.context().int(8), stand_in, &[builder.int(64, 0)]));
    stand_in.replace_with(pointer);
}

fn is_byte_step(pointer: Value<'_>) -> bool {
    pointer.is(Opcode::Gep) && pointer.operand_count() == 2 && pointer.element_type().int_bits() == Some(8)
}
