//! Hides from the back end that memory holds pointers. It retypes such memory after what the pointers are used for,
//! which can change the size of a stack slot or the stride of a GEP, or give the elements of an array different types.

use crate::{
    analysis::layouts::Layouts,
    ir::{Global, Linkage, Module, Opcode, TypeKind, Value},
    rebuild::{memory::in_bytes, variables},
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let mut layouts = Layouts::new(module, session.options.capabilities().fp64);
    for global in module.globals().into_iter().filter(|&global| gets_a_guessed_type(global)) {
        variables::as_words(&layouts, global);
    }
    for instruction in module.instructions() {
        match instruction.opcode() {
            Some(Opcode::Alloca) if instruction.element_type().is_pointer() => {
                instruction.set_element_type(layouts.words(instruction.element_type(), instruction.alignment()));
            }
            Some(Opcode::Gep)
                if instruction.ty().is_pointer()
                    && (names_a_first_field(instruction)
                        || layouts.is_memory_with_pointers(instruction.element_type())) =>
            {
                instruction.replace_with(in_bytes(module, instruction));
            }
            _ => {}
        }
    }
}

fn gets_a_guessed_type(global: Global<'_>) -> bool {
    let points_nowhere = global.initializer().is_none_or(|it| it.is_zero() || it.is_undefined());
    global.linkage() != Linkage::Appending
        && ((global.value_type().is_pointer() && points_nowhere)
            || variables::has_part(global, |part, is_in_array| is_in_array && part.ty().is_pointer()))
}

/// The back end writes that index as `OpConstantNull`, which the validator refuses there.
fn names_a_first_field(gep: Value<'_>) -> bool {
    let mut ty = gep.element_type();
    for index in gep.operands().skip(2) {
        if ty.kind() == TypeKind::Struct && index.is_zero() {
            return true;
        }
        ty = ty.member(index.as_unsigned().unwrap_or(0));
    }
    false
}
