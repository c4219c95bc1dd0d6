//! The calls whose pointers cannot simply become generic: `byval` arguments, builtins and intrinsics.

use crate::{
    ir::{Builder, Function, Opcode, Slot, Space, Type, Value},
    target::mangling,
};

/// The space that parameter `index` of a function has to point to, if generic will not do.
pub fn required_space(function: Function<'_>, index: usize) -> Option<Space> {
    if function.has_attribute(Slot::Parameter(index), "byval") {
        return Some(Space::PRIVATE);
    }
    let name = function.name();
    // Atomics are expanded for whatever space inference finds.
    if !function.is_declaration() || mangling::base_name(&name).to_lowercase().contains("atom") {
        return None;
    }
    mangling::parameters(&name)?.get(index)?.pointer.filter(|&space| matches!(space, Space::GLOBAL | Space::LOCAL))
}

/// Makes a call agree with its callee, once both its arguments and the callee have their new types.
/// `signature` is the new type of a call that is not direct.
pub fn refit<'ir>(call: Value<'ir>, callee: Option<Function<'ir>>, signature: Type<'ir>) {
    let builder = Builder::before(call);
    for (index, argument) in call.arguments().into_iter().enumerate() {
        if let Some(ty) = call.type_attribute(Slot::Parameter(index), "byval") {
            call.set_operand(index, private_copy(&builder, call, index, ty));
        } else if let Some(callee) = callee.filter(|callee| !callee.is_intrinsic()) {
            let wanted = callee.signature().parameters().get(index).and_then(|ty| ty.space());
            wanted.inspect(|&space| call.set_operand(index, builder.cast_to_space(argument, space)));
        }
    }
    match callee {
        Some(intrinsic) if intrinsic.is_intrinsic() => {
            let types: Vec<_> = call.arguments().iter().map(|argument| argument.ty()).collect();
            let wanted = signature.result().function(&types);
            match (!signature.is_variadic()).then(|| intrinsic.overload(wanted)).flatten() {
                Some(overload) => call.set_callee(wanted, *overload),
                None => keep_old_signature(call, signature.result()),
            }
        }
        Some(callee) => call.set_callee(callee.signature(), *callee),
        None if call.called_value().is_inline_asm() => keep_old_signature(call, signature.result()),
        None => call.set_callee(signature, call.called_value()),
    }
    call.refit_attributes();
}

/// A `byval` argument has to be private, and what a flat pointer names may not be.
fn private_copy<'ir>(builder: &Builder<'ir>, call: Value<'ir>, index: usize, ty: Type<'ir>) -> Value<'ir> {
    let (module, source) = (builder.module(), call.operand(index));
    let stripped = source.without_pointer_casts();
    if stripped.ty().space() == Some(Space::PRIVATE) && (stripped.is(Opcode::Alloca) || stripped.is_argument()) {
        return stripped;
    }
    let alignment = call.int_attribute(Slot::Parameter(index), "align").unwrap_or(1);
    let slot = builder.entry_alloca(ty, alignment.max(module.alignment_of(ty)));
    builder.copy_bytes((slot, alignment), (source, alignment), builder.int(64, module.size_of(ty)));
    slot
}

/// For what exists only on the host. The module stays valid, and `xe-check` refuses the call.
fn keep_old_signature<'ir>(call: Value<'ir>, result: Type<'ir>) {
    let (builder, signature) = (Builder::before(call), call.called_type());
    for (index, ty) in signature.parameters().into_iter().enumerate() {
        if call.operand(index).ty() != ty {
            call.set_operand(index, convert(&builder, call.operand(index), ty));
        }
    }
    call.set_type(signature.result());
    if result != signature.result() && call.is(Opcode::Call) {
        let uses = call.uses();
        let converted = convert(&Builder::after(call), call, result);
        uses.into_iter().for_each(|slot| slot.user.set_operand(slot.index, converted));
    }
}

fn convert<'ir>(builder: &Builder<'ir>, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    ty.space().map_or(ty.poison(), |space| builder.cast_to_space(value, space))
}
