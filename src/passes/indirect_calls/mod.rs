//! Turns calls through pointers into direct calls, since SPIR-V has no function pointers.
//!
//! The address of each function becomes a small number, in instructions and in initialisers such as vtables. A call
//! through a pointer becomes a switch on that number:
//!
//! ```llvm
//! %r = call i32 %f(i32 %x)    =>    switch i32 %number, label %unknown [ i32 16, label %double
//!                                                                        i32 32, label %square ]
//! ```
//!
//! A call through a pointer that can only be null, such as the drop slot of vtables with nothing to drop, goes. Any
//! other with no known target, or through a pointer that a caller outside the module passes, is left for `xe-check`.

mod targets;

use crate::{
    analysis::call_graph::is_indirect_call,
    ir::{Builder, Function, Linkage, Map, Module, Opcode, Type, Value},
    rebuild::signature::{call_in_place_of, same_positions},
    session::Session,
};

/// The numbers are multiples of this, because C++ and some libraries keep tags in the low bits of an address.
const SPACING: usize = 16;

/// What happens when a pointer names none of the functions that the call can reach.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OnUnknown {
    /// `llvm.trap`.
    Trap,
    /// The call is undefined in the source too, so it may as well go to the last target.
    AnyTarget,
}

/// For before traps are lowered.
pub fn checked(module: Module<'_>, session: &mut Session<'_>) {
    make_direct(module, session, OnUnknown::Trap);
}

/// For after traps are lowered.
pub fn unchecked(module: Module<'_>, session: &mut Session<'_>) {
    make_direct(module, session, OnUnknown::AnyTarget);
}

fn make_direct(module: Module<'_>, session: &mut Session<'_>, on_unknown: OnUnknown) {
    // LLVM's back end finds the block that a kernel enqueues by the address in its literal.
    let enqueues = module.declarations().iter().any(|function| function.name().starts_with("__enqueue_kernel"));
    let has_addresses = module.functions().into_iter().any(Function::is_address_taken);
    if enqueues || !(has_addresses || module.instructions().any(is_candidate)) {
        return;
    }
    let found = targets::find(module);
    let numbers: Map<_, _> = found.address_taken.iter().zip(1..).map(|(&it, at)| (*it, at * SPACING)).collect();
    for call in found.calls.iter().rev() {
        if call.targets.is_empty() {
            if call.is_skipped_for_null() {
                Value::erase_all(&[call.site]);
            }
            continue;
        }
        if call.reads_foreign_memory {
            session.warning(
                call.site,
                "this calls through a pointer that is read from an argument's memory",
                "that works only if this module wrote the pointer: the host's function addresses mean nothing here",
            );
        }
        let on_unknown = if call.names_its_targets() { OnUnknown::AnyTarget } else { on_unknown };
        dispatch(call.site, &call.targets, &numbers, on_unknown);
    }
    if replace_addresses(module, &numbers) {
        module.run_llvm_passes("globaldce");
    }
}

fn dispatch<'ir>(site: Value<'ir>, targets: &[Function<'ir>], numbers: &Map<Value<'ir>, usize>, on_unknown: OnUnknown) {
    let (builder, pointer) = (Builder::before(site), site.called_value());
    let checks = on_unknown == OnUnknown::Trap && !pointer.is_constant();
    if let ([target], false) = (targets, checks) {
        let result = call_target(&builder, site, *target);
        return if site.is_used() { site.replace_with(result) } else { site.erase() };
    }

    // A cast to generic may set high bits, so only the low ones count.
    let number = builder.cast(Opcode::PtrToInt, pointer, builder.context().int(32));
    let rest = builder.open_gap("called");
    let arm = |target: &Function<'ir>| (builder.int(32, numbers[target] as u64), rest.insert_before("call"));
    let arms: Vec<_> = targets.iter().map(arm).collect();
    if checks {
        let unknown = rest.insert_before("unknown");
        builder.switch(number, unknown, &arms);
        builder.move_to_end(unknown);
        builder.call_intrinsic("llvm.trap", &[], &[]);
        builder.unreachable();
    } else {
        builder.switch(number, arms[arms.len() - 1].1, &arms[..arms.len() - 1]);
    }
    builder.resume(rest);
    let merged = site.is_used().then(|| builder.phi(site.ty()));
    for (&target, &(_, block)) in targets.iter().zip(&arms) {
        builder.move_to_end(block);
        let result = call_target(&builder, site, target);
        merged.inspect(|merged| merged.add_incoming(result, block));
        builder.jump(rest);
    }
    match merged {
        Some(merged) => site.replace_with(merged),
        None => site.erase(),
    }
}

fn call_target<'ir>(builder: &Builder<'ir>, site: Value<'ir>, target: Function<'ir>) -> Value<'ir> {
    let arguments = site.arguments().into_iter().zip(target.signature().parameters());
    let arguments: Vec<_> = arguments.map(|(argument, ty)| coerce(builder, argument, ty)).collect();
    let call = call_in_place_of(builder, site, target, &arguments, &same_positions(arguments.len()));
    if site.is_used() { coerce(builder, call, site.ty()) } else { call }
}

/// Whether `site` can call `target`. LLVM merges functions that differ only in using pointers or integers of their
/// width, and C calls a function without a prototype through a variadic type.
fn can_call<'ir>(site: Value<'ir>, target: Function<'ir>) -> bool {
    let same_scalar = |one: Type<'ir>, other: Type<'ir>| {
        let stands_in = |pointer: Type<'ir>, integer: Type<'ir>| pointer.is_pointer() && integer.int_bits() == Some(64);
        one == other || (!target.is_declaration() && (stands_in(one, other) || stands_in(other, one)))
    };
    let same = |one: Type<'ir>, other: Type<'ir>| {
        let are_alike = one.is_aggregate() && one.kind() == other.kind() && one.member_count() == other.member_count();
        same_scalar(one, other) || (are_alike && one.parts().iter().zip(other.parts()).all(|(&a, b)| same_scalar(a, b)))
    };
    let (signature, arguments) = (target.signature(), site.arguments());
    !signature.is_variadic()
        && same(site.ty(), signature.result())
        && arguments.len() == signature.parameters().len()
        && arguments.iter().zip(signature.parameters()).all(|(argument, ty)| same(argument.ty(), ty))
}

fn coerce<'ir>(builder: &Builder<'ir>, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    if value.ty() == ty || !ty.is_aggregate() {
        return builder.reinterpret(value, ty);
    }
    let member = |index| builder.reinterpret(builder.extract(value, index), ty.member(index));
    builder.assemble(ty, &(0..ty.member_count()).map(member).collect::<Vec<_>>())
}

/// Returns whether there were any.
fn replace_addresses<'ir>(module: Module<'ir>, numbers: &Map<Value<'ir>, usize>) -> bool {
    let mut done = Map::default();
    let mut numbered = |constant: Value<'ir>| {
        constant.rewrite_constant(&mut done, |old, operands| match (operands, numbers.get(&old)) {
            ([], Some(&number)) => module.context().int(64).constant(number as u64).constant_int_to_pointer(old.ty()),
            ([], None) => old,
            ([inner], _) if old.is(Opcode::AddrSpaceCast) && *inner != old.operand(0) && inner.is(Opcode::IntToPtr) => {
                inner.operand(0).constant_int_to_pointer(old.ty())
            }
            _ => old.constant_with_operands(operands, old.ty()),
        })
    };
    let mut changed = false;
    for global in module.globals().into_iter().filter(|global| global.linkage() != Linkage::Appending) {
        if let Some(old) = global.initializer() {
            global.set_initializer(numbered(old));
            changed |= global.initializer() != Some(old);
        }
    }
    for instruction in module.instructions() {
        // A function outside the module would call the number.
        let leaves_module =
            instruction.callee().is_some_and(|callee| callee.is_declaration() && !callee.is_intrinsic());
        let count = match instruction.is_call_site() {
            true if leaves_module => 0,
            true => instruction.argument_count(),
            false => instruction.operand_count(),
        };
        for (index, old) in instruction.operands().take(count).enumerate().filter(|(_, old)| old.is_constant()) {
            instruction.set_operand(index, numbered(old));
            changed |= instruction.operand(index) != old;
        }
    }
    changed
}

/// Whether this is a call that can be made direct. An `invoke` is left to be refused.
fn is_candidate(instruction: Value<'_>) -> bool {
    instruction.is(Opcode::Call) && is_indirect_call(instruction)
}
