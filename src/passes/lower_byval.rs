//! `igc-lower-byval-attribute`: each `byval` argument gets an explicit copy.
//!
//! `byval` promises the callee a copy of its own, but SPIR-V only decorates the pointer, and IGC then hands a
//! callee that it does not inline the caller's object.
//!
//! ```llvm
//! call void @f(ptr byval(%S) align 8 %p)
//! ; becomes, with the alloca in the entry block,
//! %byval.copy = alloca %S, align 8
//! call void @llvm.memcpy(ptr align 8 %byval.copy, ptr align 8 %p, i64 16, i1 false)
//! call void @f(ptr byval(%S) align 8 %byval.copy)
//! ```

use crate::{
    ir::{Builder, Function, Linkage, Map, Module, Opcode, Slot, Space, Type, Value},
    session::Session,
    target::builtins,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let mut proofs = Proofs::default();
    // Deciding first keeps the copies out of the proofs.
    let mut copies = Vec::new();
    for call in module.instructions().filter(|instruction| instruction.is_call_site()) {
        for index in 0..call.argument_count() {
            if let Some(ty) = parameter_attribute(call, |holder| holder.type_attribute(Slot::Parameter(index), "byval"))
                && needs_copy(call, index, ty, &mut proofs)
            {
                copies.push((call, index, ty));
            }
        }
    }
    for (call, index, ty) in copies {
        match call.operand(index).ty().space() {
            Some(Space::PRIVATE | Space::GENERIC) | None => copy(call, index, ty),
            Some(space) => session.error(
                call,
                format!("`byval` argument {index} points to {space} memory, but its copy can only be private"),
                "declare the parameter as `ptr byval(…)` or `ptr addrspace(4) byval(…)`",
            ),
        }
    }
}

/// Reads an attribute from a call site, or else from its callee.
fn parameter_attribute<'ir, T>(call: Value<'ir>, read: impl Fn(Value<'ir>) -> Option<T>) -> Option<T> {
    read(call).or_else(|| read(*call.callee()?))
}

fn needs_copy<'ir>(call: Value<'ir>, index: usize, ty: Type<'ir>, proofs: &mut Proofs<'ir>) -> bool {
    let source = call.operand(index);
    let is_read_only = |holder: Value<'ir>| {
        ["readonly", "readnone"].into_iter().find(|name| holder.has_attribute(Slot::Parameter(index), name))
    };
    !(source.is_undefined()
        || call.callee().is_some_and(is_builtin)
        || is_fresh_copy(call, source, ty)
        || (parameter_attribute(call, is_read_only).is_some() && proofs.stays_unchanged(call, source)))
}

fn is_builtin(function: Function<'_>) -> bool {
    function.is_intrinsic() || (function.is_declaration() && builtins::is_known(function))
}

fn copy<'ir>(call: Value<'ir>, index: usize, ty: Type<'ir>) {
    let (builder, module, source) = (Builder::before(call), call.module(), call.operand(index));
    let promised =
        parameter_attribute(call, |holder| holder.int_attribute(Slot::Parameter(index), "align")).unwrap_or(1);
    let slot_alignment = promised.max(module.preferred_alignment(ty));
    let slot = builder.entry_alloca(ty, slot_alignment).named("byval.copy");
    let source_alignment = promised.max(source.known_alignment(module));
    let size = builder.int(module.pointer_bits(Space::PRIVATE), module.size_of(ty));
    builder.copy_bytes((slot, slot_alignment), (source, source_alignment), size);
    call.set_operand(index, builder.cast(Opcode::AddrSpaceCast, slot, source.ty()));
    call.drop_tail_marker();
}

/// Whether `argument` is a slot that is filled just before `call` and that nothing else sees, as this pass leaves it.
fn is_fresh_copy<'ir>(call: Value<'ir>, argument: Value<'ir>, ty: Type<'ir>) -> bool {
    let is_cast = argument.is_instruction() && argument.is(Opcode::AddrSpaceCast) && argument.has_uses(1);
    let slot = if is_cast { argument.operand(0) } else { argument };
    if !slot.is_static_alloca() || !slot.has_uses(2) {
        return false;
    }
    let fills_slot = |instruction: &Value<'ir>| {
        instruction.called_intrinsic().is_some_and(|name| name == "llvm.memcpy")
            && instruction.operand(0) == slot
            && instruction.operand(2).as_unsigned() == Some(call.module().size_of(ty))
    };
    // Each argument adds a copy and a cast at most.
    let before_call = std::iter::successors(call.previous(), |instruction| instruction.previous());
    before_call.take(2 * call.argument_count()).any(|instruction| fills_slot(&instruction))
}

/// What is known about who can write an object during a call.
#[derive(Default)]
struct Proofs<'ir> {
    is_hidden: Map<Value<'ir>, bool>,
    spares_private: Map<Function<'ir>, bool>,
}

impl<'ir> Proofs<'ir> {
    fn stays_unchanged(&mut self, call: Value<'ir>, source: Value<'ir>) -> bool {
        let object = underlying_object(source);
        let mut spares_private =
            |callee| *self.spares_private.entry(callee).or_insert_with(|| spares_private_memory(callee));
        !call.may_write_memory()
            || object.as_global().is_some_and(|global| global.is_read_only())
            || (object.ty().space() == Some(Space::PRIVATE) && call.callee().is_some_and(&mut spares_private))
            || (object.is(Opcode::Alloca)
                && *self.is_hidden.entry(object).or_insert_with(|| is_hidden_from_callees(object)))
    }
}

fn derives_pointer(value: Value<'_>) -> bool {
    matches!(value.opcode(), Some(Opcode::Gep | Opcode::BitCast | Opcode::AddrSpaceCast))
}

/// What a pointer is derived from, as far as a few steps show.
fn underlying_object(pointer: Value<'_>) -> Value<'_> {
    let steps = std::iter::successors(Some(pointer), |&value| derives_pointer(value).then(|| value.operand(0)));
    steps.take(16).last().unwrap_or(pointer)
}

/// Whether a function writes only its own stack, and memory that is not private.
fn spares_private_memory(function: Function<'_>) -> bool {
    let spares = |address: Value<'_>| {
        matches!(address.ty().space(), Some(Space::GLOBAL | Space::LOCAL))
            || underlying_object(address).is(Opcode::Alloca)
    };
    let mut writes = function.instructions().into_iter().filter(|instruction| instruction.may_write_memory());
    !function.is_declaration()
        && function.linkage() != Linkage::Interposable
        && writes.all(|write| write.address().is_some_and(spares))
}

/// Whether no callee ever gets a slot's address, except `byval`.
fn is_hidden_from_callees(slot: Value<'_>) -> bool {
    let mut pending = slot.uses();
    while let Some(usage) = pending.pop() {
        let user = usage.user;
        let is_memory_intrinsic = |name: String| name.starts_with("llvm.mem") || name.starts_with("llvm.lifetime");
        let is_by_value = |holder: Value<'_>| holder.has_attribute(Slot::Parameter(usage.index), "byval").then_some(());
        if derives_pointer(user) {
            pending.extend(user.uses());
        } else if user.address_index() != Some(usage.index)
            && !user.called_intrinsic().is_some_and(is_memory_intrinsic)
            && !(user.is_call_site() && parameter_attribute(user, is_by_value).is_some())
        {
            return false;
        }
    }
    true
}
