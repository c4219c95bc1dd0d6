//! `igc-resolve-atomics`: IGC's atomic builtins become GenISA intrinsics, and its lock builtins become variables.
//!
//! ```llvm
//! %old = call i32 @__builtin_IB_atomic_max_local_u32(ptr addrspace(3) %p, i32 %v)
//! ; becomes
//! %PtrDstToInt = ptrtoint ptr addrspace(3) %p to i32
//! %old = call i32 @llvm.genx.GenISA.intatomicraw.i32.p3.i32(ptr addrspace(3) %p, i32 %PtrDstToInt, i32 %v, i32 13)
//! ```
//!
//! Every known name is translated whatever the device; `xe-check` refuses the messages that the device lacks.

mod locks;

use crate::{
    genisa::{
        builtin::{ATOMIC_PREFIX, AtomicBuiltin, Operation},
        intrinsic,
    },
    ir::{Builder, Function, Module, Opcode, Type, Value},
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for function in module.declarations() {
        let name = function.name();
        if !name.starts_with(ATOMIC_PREFIX) {
            continue;
        }
        match AtomicBuiltin::from_name(&name) {
            Some(builtin) => resolve(function, builtin, session),
            None => {
                for user in function.calls().into_iter().chain(function.other_users()) {
                    let help = "write an LLVM atomic in its place: xe-lower-atomics finds a way for every one";
                    session.error(user, format!("unknown atomic builtin `{name}`"), help);
                }
            }
        }
    }
    locks::resolve(module, session);
}

fn resolve<'ir>(function: Function<'ir>, builtin: AtomicBuiltin, session: &mut Session<'_>) {
    let module = function.module();
    let signature = builtin.signature(module.context());
    let calls = checked_calls(function, signature, session);
    if let Some(&first) = calls.first() {
        match intrinsic::atomic(module, builtin) {
            Ok(intrinsic) => replace_calls(&Builder::before(first), &calls, builtin, intrinsic),
            Err(clash) => {
                let message = format!("`{builtin}` becomes `{}`, which is declared with another type", clash.name());
                session.error(first, message, "remove or correct that declaration");
            }
        }
    }
    if !function.is_used() {
        function.erase_symbol();
    }
}

fn replace_calls<'ir>(builder: &Builder<'ir>, calls: &[Value<'ir>], builtin: AtomicBuiltin, intrinsic: Function<'ir>) {
    let has_wide_address = intrinsic::has_wide_address(builder.module(), builtin);
    let operation = builder.int(32, builtin.operation_number());
    let ignored = builtin.value_type(builder.context()).zero();
    for &call in calls {
        builder.follow(call);
        let pointer = call.operand(0);
        let address = if has_wide_address { pointer } else { narrow_address(builder, pointer) };
        let [third, fourth] = match builtin.operation {
            Operation::CompareExchange => [call.operand(1), call.operand(2)],
            Operation::Rmw(_) => [call.operand(1), operation],
            Operation::Increment | Operation::Decrement => [ignored, operation],
        };
        call.replace_with(builder.call(intrinsic, &[pointer, address, third, fourth]));
    }
}

fn narrow_address<'ir>(builder: &Builder<'ir>, pointer: Value<'ir>) -> Value<'ir> {
    let address_type = builder.context().int(32);
    if pointer.is(Opcode::IntToPtr) && pointer.operand(0).ty() == address_type {
        return pointer.operand(0);
    }
    builder.cast(Opcode::PtrToInt, pointer, address_type).named("PtrDstToInt")
}

/// The plain calls of a builtin that has the type `expected`. Every other use is reported.
fn checked_calls<'ir>(function: Function<'ir>, expected: Type<'ir>, session: &mut Session<'_>) -> Vec<Value<'ir>> {
    function.drop_dead_constant_users();
    let mut calls = Vec::new();
    for slot in function.uses() {
        let user = slot.user;
        let is_called = user.is(Opcode::Call) && slot.index + 1 == user.operand_count();
        if is_called && user.called_type() == expected {
            calls.push(user);
            continue;
        }
        let name = function.name();
        if !is_called {
            let at = if user.is_instruction() { user } else { *function };
            let message = format!("the builtin `{name}` is used as a value, or other than by a plain call");
            session.error(at, message, "call it directly, or from a function whose address is taken instead");
            continue;
        }
        let first_space = |signature: Type<'_>| signature.parameters().first().and_then(|ty| ty.space());
        match (first_space(user.called_type()), first_space(expected)) {
            (Some(given), Some(wanted)) if given != wanted => session.error(
                user,
                format!("`{name}` works on {wanted} memory, but is given a pointer to {given} memory"),
                "use the builtin of that address space, or an LLVM atomic, which works in every one",
            ),
            _ => session.error(
                user,
                format!("`{name}` is called with the type `{}`", user.called_type()),
                format!("its type is `{expected}`"),
            ),
        }
    }
    calls
}
