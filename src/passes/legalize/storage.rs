//! Gives stack slots, address computations and `byval` arguments types that SPIR-V lays out as the module does.
//! Pointers are opaque, so only sizes and offsets matter.

use super::{initializers, layout::Layouts};
use crate::ir::{Builder, Module, Opcode, Slot, TypeKind, Value};

/// The back end keeps the alignment of a stack slot in a signed byte.
const LARGEST_ALIGNMENT: u64 = 64;

pub fn retype(module: Module<'_>, fp64: bool) {
    let mut layouts = Layouts::new(module, fp64);
    module.globals().into_iter().for_each(|global| initializers::retype(&mut layouts, global));
    module.functions().into_iter().for_each(|function| retype_arguments(&mut layouts, *function));
    for instruction in module.instructions() {
        match instruction.opcode() {
            Some(Opcode::Alloca) => retype_slot(&mut layouts, instruction),
            Some(Opcode::Gep) if instruction.ty().is_pointer() && needs_bytes(&mut layouts, instruction) => {
                instruction.replace_with(in_bytes(module, instruction));
            }
            Some(Opcode::Load | Opcode::Store) => {
                instruction.aligned(instruction.alignment().min(LARGEST_ALIGNMENT));
            }
            Some(Opcode::Call) => retype_arguments(&mut layouts, instruction),
            _ => {}
        }
    }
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

fn retype_slot<'ir>(layouts: &mut Layouts<'ir>, slot: Value<'ir>) {
    let (ty, alignment, count) = (slot.element_type(), slot.alignment(), slot.operand(0));
    let Some(elements) = count.as_unsigned() else { return };
    let ty = if elements == 1 { ty } else { ty.array(elements) };
    slot.set_operand(0, ty.context().int(32).constant(1));
    slot.set_element_type(if ty.is_pointer() || layouts.must_change(ty) { layouts.words(ty, alignment) } else { ty });
    if alignment <= LARGEST_ALIGNMENT {
        return;
    }
    slot.aligned(LARGEST_ALIGNMENT);
    let is_marker = |user: &Value<'_>| user.called_intrinsic().is_some_and(|name| name.starts_with("llvm.lifetime."));
    slot.uses().into_iter().map(|used| used.user).filter(is_marker).for_each(Value::erase);
    if address_is_seen(slot) {
        let (uses, builder) = (slot.uses(), Builder::after(slot));
        let word = builder.context().int(64);
        slot.set_element_type(word.array((layouts.module.size_of(ty) + alignment).div_ceil(8)));
        let padding = builder.and(builder.negate(builder.reinterpret(slot, word)), word.constant(alignment - 1));
        let start = builder.byte_offset(slot, padding);
        uses.into_iter().for_each(|used| used.user.set_operand(used.index, start));
    }
}

/// Whether anything but loads and stores gets the address, and so might rely on its alignment.
fn address_is_seen(slot: Value<'_>) -> bool {
    let mut pending = slot.uses();
    while let Some(used) = pending.pop() {
        if used.user.is(Opcode::Gep) {
            pending.extend(used.user.uses());
        } else if used.user.address_index() != Some(used.index) {
            return true;
        }
    }
    false
}

/// The back end writes the index of a first field as `OpConstantNull`, which the validator refuses there.
fn needs_bytes<'ir>(layouts: &mut Layouts<'ir>, gep: Value<'ir>) -> bool {
    let mut ty = gep.element_type();
    for index in gep.operands().skip(2) {
        if ty.kind() == TypeKind::Struct && index.is_zero() {
            return true;
        }
        ty = ty.member(index.as_unsigned().unwrap_or(0));
    }
    layouts.cannot_index(gep.element_type())
}

fn in_bytes<'ir>(module: Module<'ir>, gep: Value<'ir>) -> Value<'ir> {
    let (builder, (bytes, variables)) = (Builder::before(gep), gep.gep_offset(module));
    let word = builder.context().int(64);
    let term = |(index, stride): (Value<'ir>, u64)| {
        let index = builder.resize(index, word, true);
        if stride == 1 { index } else { builder.mul(index, word.constant(stride)) }
    };
    let terms = variables.into_iter().map(term).chain((bytes != 0).then(|| word.constant(bytes)));
    builder.byte_offset(gep.operand(0), terms.reduce(|sum, term| builder.add(sum, term)).unwrap_or(word.zero()))
}
