//! IGC replaces a load from a slot of a struct type with a constant that was stored there, if it finds no other store.
//! It misses those through a phi or a select, and those that follow the load in a loop. So no slot keeps such a type,
//! and IGC's own splitting of slots must find none in it to go back to.

use crate::{
    analysis::private_arrays::{innermost_element, is_plain_memory, may_be_private, origins},
    ir::{Module, Opcode, Type, TypeKind},
    rebuild::slots::keep_in_plain_memory,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let choices = module.instructions().filter(|it| matches!(it.opcode(), Some(Opcode::Phi | Opcode::Select)));
    let chosen = origins(module, choices.filter(may_be_private).collect());
    for slot in module.instructions().filter(|it| it.is_static_alloca()) {
        let ty = unwrapped(slot.element_type());
        let holds_structs = innermost_element(ty).is_some_and(|element| element.kind() == TypeKind::Struct);
        if is_plain_memory(ty) || holds_a_handle(ty) {
            continue;
        } else if ty.kind() == TypeKind::Struct || (holds_structs && chosen.contains(&slot)) {
            // As an array, IGC would be free to transpose what it could not as a struct.
            slot.set_element_type(module.context().int(8).array(module.size_of(ty).max(1)));
            keep_in_plain_memory(slot);
        } else {
            slot.set_element_type(ty);
        }
    }
}

/// IGC moves the array in a struct of one member into registers, as it does a bare one.
fn unwrapped(mut ty: Type<'_>) -> Type<'_> {
    while ty.kind() == TypeKind::Struct && ty.member_count() == 1 {
        ty = ty.member(0);
    }
    ty
}

/// An image, a sampler, an event or a matrix has no bytes.
fn holds_a_handle(ty: Type<'_>) -> bool {
    match ty.is_aggregate() {
        true => ty.parts().into_iter().any(holds_a_handle),
        false => !ty.is_pointer() && ty.primitive_bits().is_none(),
    }
}
