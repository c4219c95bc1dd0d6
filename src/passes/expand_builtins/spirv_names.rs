//! The names of SPIR-V's atomics as functions, `__spirv_Atomic*`, and of IGC's where they have to be emulated.

use super::atomics::{Action, Convention, Form};
use crate::{
    ir::RmwOp,
    options::Options,
    target::{
        genisa::builtin::{AtomicBuiltin, Number, Operation},
        mangling::base_name,
        spirv::ATOMIC_OPERATIONS,
    },
};

pub fn form(symbol: &str, options: &Options) -> Option<Form> {
    if let Some(builtin) = AtomicBuiltin::from_name(symbol) {
        return emulation(builtin).filter(|_| options.portable);
    }
    // An unmangled name may end in its types, as in `__spirv_AtomicIAdd_p1i32_i32_i32_i32`.
    let operation = base_name(symbol).strip_prefix("__spirv_Atomic")?.split(['_', '.']).next()?;
    let action = match operation {
        "Load" => Action::Load,
        "Store" => Action::Store,
        "IIncrement" => Action::Step(RmwOp::Add),
        "IDecrement" => Action::Step(RmwOp::Sub),
        "CompareExchange" | "CompareExchangeWeak" => Action::CompareExchange { expected_first: false },
        "FlagTestAndSet" => Action::TestAndSet,
        "FlagClear" => Action::Clear,
        _ => Action::Update(ATOMIC_OPERATIONS.iter().find(|(_, name)| *name == operation)?.0),
    };
    Some(Form { action, convention: Convention::SpirV })
}

/// IGC's float compare-exchange compares numbers and its bfloat is an `i16`, so LLVM has no match for those.
fn emulation(builtin: AtomicBuiltin) -> Option<Form> {
    let action = match (builtin.operation, builtin.number) {
        (_, Number::BFloat) | (Operation::CompareExchange, Number::Float) => return None,
        (Operation::CompareExchange, _) => Action::CompareExchange { expected_first: true },
        (Operation::Rmw(op), _) => Action::Update(op),
        (Operation::Increment, _) => Action::Step(RmwOp::Add),
        (Operation::Decrement, _) => Action::Step(RmwOp::Sub),
    };
    Some(Form { action, convention: Convention::Relaxed })
}
