//! All functions but kernels, and all calls, become `spir_func`, since optimisers delete a call whose convention is not
//! its callee's. A kernel that is also called is split first, so that its callers keep the old signature.

use crate::{
    ir::{CallingConvention, Function, Module},
    rebuild::signature::wrap_called_kernels,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    wrap_called_kernels(module, |_| true);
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
