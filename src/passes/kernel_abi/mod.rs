//! `xe-kernel-abi`: gives every kernel a signature that SPIR-V allows and IGC launches, without changing a byte of
//! what the host passes.
//!
//! ```llvm
//! define spir_kernel void @k(ptr addrspace(4) %out, { i32, i32 } %pair, i1 %flag)
//! ; becomes
//! define spir_kernel void @k(ptr addrspace(1) %out, ptr byval({ i32, i32 }) align 4 %pair, i8 %flag)
//! ```
//!
//! The body starts by turning each new parameter back into the old one. `plan` decides how a parameter travels,
//! and `rewrite` carries that out. The number and order of parameters never change.
//!
//! All other functions and all calls become `spir_func`, since optimisers delete a call whose convention is not
//! its callee's. A kernel that is also called is split first, so that its callers keep the old signature.

mod plan;
mod rewrite;

use crate::{
    analysis::kernel_signature,
    ir::{CallingConvention, Function, Module},
    rebuild::{flat_pointers, signature::wrap_called_kernels},
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if module.kernels().into_iter().any(kernel_signature::has_flat_parameter) {
        flat_pointers::move_to_device(module, session);
    }
    wrap_called_kernels(module, |_| true);
    unify_conventions(module);
    for kernel in module.kernels() {
        let plans = plan::parameters(kernel, session.options.capabilities().fp64);
        if plans.iter().any(Option::is_some) {
            rewrite::apply(kernel, &plans);
        }
    }
}

fn unify_conventions(module: Module<'_>) {
    let is_entry_point =
        |function: Function<'_>| function.is_kernel() && !(function.is_declaration() && function.is_used());
    // Intrinsics, GenISA's among them, are no real calls and keep LLVM's default.
    for function in module.functions() {
        if !is_entry_point(function) && !function.name().starts_with("llvm.") {
            function.set_convention(CallingConvention::SPIR_FUNC);
        }
    }
    for call in module.instructions().filter(|it| it.is_call_site() && !it.called_value().is_inline_asm()) {
        let callee = call.called_value().as_function();
        call.set_convention(callee.map_or(CallingConvention::SPIR_FUNC, |callee| callee.convention()));
        // `musttail` needs caller and callee to have one convention and one signature.
        if call.is_must_tail() && call.function().is_kernel() {
            call.drop_tail_marker();
        }
    }
}
