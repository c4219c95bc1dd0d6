//! The names of OpenCL C's atomics: `atomic_*` and `atom_*` of 1.x, and the C11-like ones of 2.0.

use super::atomics::{Action, Convention, Form};
use crate::{ir::RmwOp, target::mangling};

pub fn form(symbol: &str) -> Option<Form> {
    let name = mangling::base_name(symbol);
    let operation = name.strip_prefix("atomic_").or(name.strip_prefix("atom_"))?;
    // Only the mangling tells a signed minimum from an unsigned one.
    let unsigned = mangling::parameters(symbol)?.first()?.unsigned;
    let arithmetic = |operation| {
        Some(Action::Update(match operation {
            "add" => RmwOp::Add,
            "sub" => RmwOp::Sub,
            "and" => RmwOp::And,
            "or" => RmwOp::Or,
            "xor" => RmwOp::Xor,
            "min" => [RmwOp::Min, RmwOp::UMin][usize::from(unsigned)],
            "max" => [RmwOp::Max, RmwOp::UMax][usize::from(unsigned)],
            _ => return None,
        }))
    };

    let old_style = match operation {
        "xchg" => Some(Action::Update(RmwOp::Xchg)),
        "inc" => Some(Action::Step(RmwOp::Add)),
        "dec" => Some(Action::Step(RmwOp::Sub)),
        "cmpxchg" => Some(Action::CompareExchange { expected_first: true }),
        _ => arithmetic(operation),
    };
    if let Some(action) = old_style {
        return Some(Form { action, convention: Convention::Relaxed });
    }

    let action = match name.strip_prefix("atomic_")?.trim_end_matches("_explicit") {
        "init" => Action::Initialise,
        "load" => Action::Load,
        "store" => Action::Store,
        "exchange" => Action::Update(RmwOp::Xchg),
        "compare_exchange_strong" | "compare_exchange_weak" => Action::CompareExchangeInMemory,
        "flag_test_and_set" => Action::TestAndSet,
        "flag_clear" => Action::Clear,
        "work_item_fence" => Action::Fence,
        other => arithmetic(other.strip_prefix("fetch_")?)?,
    };
    Some(Form { action, convention: Convention::OpenCl })
}
