//! IGC's atomic builtins become GenISA intrinsics.
//!
//! ```llvm
//! %old = call i32 @__builtin_IB_atomic_max_local_u32(ptr addrspace(3) %p, i32 %v)
//! ; becomes
//! %PtrDstToInt = ptrtoint ptr addrspace(3) %p to i32
//! %old = call i32 @llvm.genx.GenISA.intatomicraw.i32.p3.i32(ptr addrspace(3) %p, i32 %PtrDstToInt, i32 %v, i32 13)
//! ```
//!
//! Every known name is translated whatever the device; `xe-check` refuses the messages that the device lacks.

use crate::{
    ir::{Builder, Function, Module, Opcode, Type, Value},
    rebuild::builtin_calls::checked_calls,
    session::Session,
    target::genisa::{
        builtin::{ATOMIC_PREFIX, AtomicBuiltin, Operation},
        intrinsic,
    },
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for function in module.declarations().into_iter().filter(|function| function.name().starts_with(ATOMIC_PREFIX)) {
        if let Some((translation, calls)) = translatable_calls(function, session) {
            calls.into_iter().for_each(|call| translation.apply(call));
        }
        if !function.is_used() {
            function.erase_symbol();
        }
    }
}

/// What the calls of one builtin become.
struct Translation<'ir> {
    intrinsic: Function<'ir>,
    operation: Operation,
    operation_number: Value<'ir>,
    /// The type of the address operand, unless that is the pointer itself.
    narrow_address: Option<Type<'ir>>,
}

/// The calls of a builtin that can be translated, with their translation. Every other use is reported.
fn translatable_calls<'ir>(
    function: Function<'ir>,
    session: &mut Session<'_>,
) -> Option<(Translation<'ir>, Vec<Value<'ir>>)> {
    let (module, name) = (function.module(), function.name());
    let Some(builtin) = AtomicBuiltin::from_name(&name) else {
        for user in function.calls().into_iter().chain(function.other_users()) {
            let help = "write an LLVM atomic in its place: xe-lower-atomics finds a way for every one";
            session.error(
                if user.is_instruction() { user } else { *function },
                format!("unknown atomic builtin `{name}`"),
                help,
            );
        }
        return None;
    };
    let calls = checked_calls(function, builtin.signature(module.context()), session);
    let first = *calls.first()?;
    let report_clash = |clash: Function<'_>| {
        let message = format!("`{builtin}` becomes `{}`, which is declared with another type", clash.name());
        session.error(first, message, "remove or correct that declaration");
    };
    let word = module.context().int(32);
    let translation = Translation {
        intrinsic: intrinsic::atomic(module, builtin).map_err(report_clash).ok()?,
        operation: builtin.operation,
        operation_number: word.constant(builtin.operation_number()),
        narrow_address: (!intrinsic::has_wide_address(module, builtin)).then_some(word),
    };
    Some((translation, calls))
}

impl<'ir> Translation<'ir> {
    fn apply(&self, call: Value<'ir>) {
        let (builder, pointer) = (Builder::before(call), call.operand(0));
        let address = match self.narrow_address {
            None => pointer,
            Some(word) if pointer.is(Opcode::IntToPtr) && pointer.operand(0).ty() == word => pointer.operand(0),
            Some(word) => builder.cast(Opcode::PtrToInt, pointer, word).named("PtrDstToInt"),
        };
        let [third, fourth] = match self.operation {
            Operation::CompareExchange => [call.operand(1), call.operand(2)],
            Operation::Rmw(_) => [call.operand(1), self.operation_number],
            Operation::Increment | Operation::Decrement => [call.ty().zero(), self.operation_number],
        };
        let message = builder.call(self.intrinsic, &[pointer, address, third, fourth]);
        if !call.has_debug_location() {
            message.drop_metadata("dbg");
        }
        call.replace_with(message);
    }
}
