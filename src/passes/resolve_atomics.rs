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

use std::fmt::Write;

use crate::{
    ir::{Builder, Function, Map, Module, Opcode, Type, Value},
    rebuild::builtin_calls::checked_calls,
    session::Session,
    target::genisa::{
        builtin::{ATOMIC_PREFIX, AtomicBuiltin, Operation},
        intrinsic,
    },
};

const CALLS_PER_TURN: usize = 64;

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let (mut builtins, mut calls) = (Vec::new(), Vec::new());
    for function in module.declarations().into_iter().filter(|function| function.name().starts_with(ATOMIC_PREFIX)) {
        calls.extend(translatable_calls(function, session));
        builtins.push(function);
    }
    replace_calls(calls);
    builtins.into_iter().filter(|builtin| !builtin.is_used()).for_each(|builtin| builtin.erase_symbol());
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

fn replace_calls<'ir>(builtins: Vec<(Translation<'ir>, Vec<Value<'ir>>)>) {
    let Some((_, calls)) = builtins.first() else { return };
    let mut addresses = Addresses { builder: Builder::before(calls[0]), counts: Map::default(), name: String::new() };
    // Each list is roughly in module order. Taking a slice of each in turn visits a function while it is in the cache.
    let turns = builtins.iter().map(|(_, calls)| calls.len().div_ceil(CALLS_PER_TURN)).max().unwrap_or(0);
    for turn in 0..turns {
        for (translation, calls) in &builtins {
            let slice = &calls[calls.len() * turn / turns..calls.len() * (turn + 1) / turns];
            slice.iter().for_each(|&call| translation.apply(&mut addresses, call));
        }
    }
}

impl<'ir> Translation<'ir> {
    fn apply(&self, addresses: &mut Addresses<'ir>, call: Value<'ir>) {
        let pointer = call.operand(0);
        let address = match self.narrow_address {
            None => pointer,
            Some(word) if pointer.is(Opcode::IntToPtr) && pointer.operand(0).ty() == word => pointer.operand(0),
            Some(word) => addresses.before(call, pointer, word),
        };
        let [third, fourth] = match self.operation {
            Operation::CompareExchange => [call.operand(1), call.operand(2)],
            Operation::Rmw(_) => [call.operand(1), self.operation_number],
            Operation::Increment | Operation::Decrement => [call.ty().zero(), self.operation_number],
        };
        call.replace_with_call(self.intrinsic, &[pointer, address, third, fourth]);
    }
}

/// Builds the 32-bit addresses, under IGC's name for them. It numbers them itself, which is faster than having
/// LLVM resolve each clash.
struct Addresses<'ir> {
    builder: Builder<'ir>,
    counts: Map<Function<'ir>, usize>,
    name: String,
}

impl<'ir> Addresses<'ir> {
    fn before(&mut self, call: Value<'ir>, pointer: Value<'ir>, word: Type<'ir>) -> Value<'ir> {
        let count = self.counts.entry(call.function()).or_default();
        self.name.replace_range(.., "PtrDstToInt");
        if *count > 0 {
            write!(self.name, "{count}").expect("a string takes any text");
        }
        *count += 1;
        self.builder.follow(call);
        self.builder.cast(Opcode::PtrToInt, pointer, word).named(&self.name)
    }
}
