//! Answers `__nvvm_reflect`, and drops the code for other answers, which may hold what cannot be translated.

use crate::{
    analysis::literals::text_at, dialect::gpu::nvvm, ir::Module, rebuild::walk::replace_calls, session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let functions: Vec<_> = nvvm::REFLECT.iter().filter_map(|name| module.function(name)).collect();
    for &function in &functions {
        replace_calls(function, |call| {
            let question =
                call.arguments().first().and_then(|&it| text_at(it)).filter(|_| call.ty().int_bits().is_some());
            if question.is_none() {
                session.error(
                    call,
                    "`__nvvm_reflect` is not given a string literal",
                    "pass one, such as \"__CUDA_ARCH\"",
                );
            }
            Some(call.ty().constant(nvvm::reflect(call.function(), &question?)))
        });
    }
    if !functions.is_empty() {
        module.run_llvm_passes("function(sccp)");
        module.definitions().into_iter().for_each(|function| function.remove_unreachable_blocks());
        module.run_llvm_passes("globaldce");
    }
}
