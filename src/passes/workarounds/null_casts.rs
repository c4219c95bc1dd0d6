//! IGC tags every private or local pointer that becomes generic, null too. Those that may be null are tested.

use crate::{
    ir::{Builder, Function, Linkage, Module, Opcode, Set, Slot, Space, Use, Value},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let is_tagged = |value: Value<'_>| matches!(value.ty().space(), Some(Space::PRIVATE | Space::LOCAL));
    let mut casts: Vec<_> =
        module.instructions().filter(|it| it.is(Opcode::AddrSpaceCast) && is_tagged(it.operand(0))).collect();
    casts.retain(|&cast| cast.ty().space() == Some(Space::GENERIC) && !is_guarded(cast));
    if casts.is_empty() {
        return;
    }
    let mut pending: Vec<_> =
        module.definitions().into_iter().flat_map(Function::parameters).chain(module.instructions()).collect();
    pending.retain(|&value| is_tagged(value) && brings_null(value));
    let mut nullable = Set::default();
    while let Some(value) = pending.pop() {
        if nullable.insert(value) {
            pending.extend(value.uses().into_iter().filter_map(receiver).filter(|&it| is_tagged(it)));
        }
    }
    for cast in casts.into_iter().filter(|cast| nullable.contains(&cast.operand(0))) {
        let (uses, builder) = (cast.uses(), Builder::after(cast));
        // IGC would narrow a select of pointers again, and then tag its result.
        let address = builder.reinterpret(cast, cast.ty().with_scalar(builder.context().int(64)));
        let guarded = builder.select(builder.is_zero(cast.operand(0)), address.ty().zero(), address);
        let guarded = builder.reinterpret(guarded, cast.ty());
        uses.into_iter().for_each(|used| used.user.set_operand(used.index, guarded));
    }
}

fn is_guarded(cast: Value<'_>) -> bool {
    let is_tested_address = |value: Value<'_>| value.is(Opcode::PtrToInt) && value.operand(0) == cast.operand(0);
    let tests = |condition: Value<'_>| condition.is(Opcode::ICmp) && is_tested_address(condition.operand(0));
    let is_guard = |user: Value<'_>| user.is(Opcode::Select) && user.operand(1).is_zero() && tests(user.operand(0));
    cast.uses().iter().all(|it| it.user.is(Opcode::PtrToInt) && it.user.uses().iter().all(|it| is_guard(it.user)))
}

/// Whether a pointer may be null, whatever the pointers are that it is computed from.
fn brings_null(value: Value<'_>) -> bool {
    match value.opcode() {
        Some(Opcode::Phi | Opcode::Select) => value.operands().any(|it| it.ty() == value.ty() && it.is_zero()),
        Some(Opcode::Alloca | Opcode::Gep) => false,
        Some(Opcode::Call) => !value.has_attribute(Slot::Return, "nonnull"),
        Some(_) => !value.has_metadata("nonnull"),
        None => {
            let function = value.function();
            let index = function.parameters().iter().position(|&parameter| parameter == value).expect("a parameter");
            let has_unknown_callers = function.linkage() != Linkage::Internal || function.is_address_taken();
            let is_promised =
                ["nonnull", "byval"].iter().any(|name| function.has_attribute(Slot::Parameter(index), name));
            let gets_null = || function.calls().iter().any(|call| call.operand(index).is_zero());
            !function.is_kernel() && !is_promised && (has_unknown_callers || gets_null())
        }
    }
}

/// The value that is null if the used pointer is.
fn receiver(Use { user, index }: Use<'_>) -> Option<Value<'_>> {
    match user.opcode()? {
        Opcode::Phi | Opcode::Select | Opcode::Gep => Some(user),
        _ => user.callee()?.parameters().get(index).copied(),
    }
}
