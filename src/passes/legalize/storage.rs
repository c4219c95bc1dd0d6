//! Gives variables, stack slots, address computations and `byval` arguments types that SPIR-V lays out as the module does.
//! Pointers are opaque, so only sizes and offsets matter.

use crate::{
    analysis::layouts::Layouts,
    ir::{Global, Linkage, Map, Module, Opcode, Slot, Space, Value},
    rebuild::{
        constants::number_in,
        constants::{fold_null_cast, zero_if_undefined},
        memory::in_bytes,
        variables,
    },
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let mut layouts = Layouts::new(module, session.options.capabilities().fp64);
    module.globals().into_iter().for_each(|global| retype_variable(&mut layouts, global));
    module.functions().into_iter().for_each(|function| retype_arguments(&mut layouts, *function));
    for instruction in module.instructions() {
        match instruction.opcode() {
            Some(Opcode::Alloca) => retype_slot(&mut layouts, instruction),
            Some(Opcode::Gep) if instruction.ty().is_pointer() && layouts.must_change(instruction.element_type()) => {
                instruction.replace_with(in_bytes(module, instruction));
            }
            Some(Opcode::Call) => retype_arguments(&mut layouts, instruction),
            _ => {}
        }
    }
}

fn retype_variable<'ir>(layouts: &mut Layouts<'ir>, global: Global<'ir>) {
    if global.linkage() == Linkage::Appending {
        return;
    }
    // Local memory has no initialiser but `undef`. Elsewhere an undefined member may as well be zero.
    if let Some(old) = global.initializer().filter(|_| global.space() != Space::LOCAL) {
        let folded = old.rewrite_constant(&mut Map::default(), fold_null_cast);
        global.set_initializer(folded.rewrite_constant(&mut Map::default(), zero_if_undefined));
    }
    // Intel's CPU runtime loses a pointer that is only a number.
    let is_unfit = |part: Value<'_>, _| variables::is_too_long(part) || number_in(part).is_some();
    if layouts.must_change(global.value_type()) || variables::has_part(global, is_unfit) {
        variables::as_words(layouts, global);
    }
}

fn retype_slot<'ir>(layouts: &mut Layouts<'ir>, slot: Value<'ir>) {
    let Some(elements) = slot.operand(0).as_unsigned() else { return };
    let ty = if elements == 1 { slot.element_type() } else { slot.element_type().array(elements) };
    slot.set_operand(0, ty.context().int(32).constant(1));
    slot.set_element_type(if layouts.must_change(ty) { layouts.words(ty, slot.alignment()) } else { ty });
}

fn retype_arguments<'ir>(layouts: &mut Layouts<'ir>, holder: Value<'ir>) {
    for slot in (0..holder.attributed_parameters()).map(Slot::Parameter) {
        for name in ["byval", "sret", "byref"] {
            let Some(ty) = holder.type_attribute(slot, name).filter(|&ty| layouts.must_change(ty)) else { continue };
            let natural = layouts.module.alignment_of(ty);
            let alignment = holder.int_attribute(slot, "align").unwrap_or(natural);
            // IGC takes no bare array as a kernel's argument.
            holder.set_type_attribute(slot, name, ty.context().structure(&[layouts.words(ty, natural)], false));
            holder.set_int_attribute(slot, "align", alignment);
        }
    }
}
