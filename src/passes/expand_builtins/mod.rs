//! `xe-expand-builtins`: builtins that hide memory accesses become plain IR, so that inference sees the accesses.
//!
//! The atomics of OpenCL C and of SPIR-V become LLVM atomics, which gives `xe-lower-atomics` a single form to
//! lower. `memcmp` and its kin, which the device has no library for, become loops.

mod atomics;
mod memory;
mod opencl;
mod spirv_names;

use crate::{
    ir::{Module, Opcode},
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for function in module.declarations() {
        let name = function.name();
        let form = opencl::form(&name).or_else(|| spirv_names::form(&name, session.options));
        let routine = memory::Routine::of(function);
        if form.is_none() && routine.is_none() {
            continue;
        }
        for call in function.calls().into_iter().filter(|call| call.is(Opcode::Call)) {
            let expanded = match (&form, routine) {
                (Some(form), _) => atomics::expand(call, form),
                (_, routine) => routine.and_then(|routine| routine.expand(call)),
            };
            if expanded.is_none() {
                let (name, ty) = (crate::target::mangling::demangle(&name), call.called_type());
                let message = format!("the builtin `{name}` is called with the type `{ty}`, which it does not have");
                session.error(call, message, "declare it as its standard does, or give your own function another name");
            }
        }
        if !function.is_used() {
            function.erase_symbol();
        }
    }
}

/// Lets the fuzz tests reach this pass's parsers.
#[cfg(test)]
pub fn is_atomic_builtin(symbol: &str) -> bool {
    opencl::form(symbol).or_else(|| spirv_names::form(symbol, &<_>::default())).is_some()
}
