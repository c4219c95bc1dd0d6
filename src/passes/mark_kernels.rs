//! Gives every kernel the kernel convention, and a definition of its own that other modules can see.

use crate::{
    analysis::{kernel_arguments, roots},
    diagnostic::Diagnostic,
    dialect,
    ir::{CallingConvention, Module, Opcode, Set},
    options::matches_any,
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    // Optimisers merge identical functions, so a kernel or an export may be an alias. SPIR-V has none.
    let roots: Set<_> = roots::roots(module, session.options).into_iter().collect();
    for alias in module.aliases() {
        let mut target = alias.operand(0);
        if let Some(function) = target.as_function().filter(|_| roots.contains(&alias)) {
            target = *function.duplicate();
            target.take_name(alias);
            target.make_external();
        } else if target.is(Opcode::IntToPtr) {
            // A just-in-time compiler names objects of its own process so. The device does not have them.
            let space = alias.ty().space().expect("a symbol is a pointer");
            target = *module.add_global("", module.context().int(8), space);
            target.take_name(alias);
        }
        alias.replace_uses_with(target);
        alias.erase_symbol();
    }

    let mut kernels = module.definitions();
    kernels.retain(|function| roots::is_kernel(**function, session.options));
    for kernel in &kernels {
        // LLVM's verifier refuses the kernel convention on such a function.
        if let Some((message, help)) = kernel_arguments::unlaunchable(*kernel) {
            session.error(**kernel, message, help);
            continue;
        }
        kernel.set_convention(CallingConvention::SPIR_KERNEL);
        kernel.make_external();
    }
    for glob in &session.options.kernels {
        if !kernels.iter().any(|kernel| matches_any(std::slice::from_ref(glob), &kernel.name())) {
            let help = format!("the glob is matched against symbol names; {}", dialect::HOW_TO_EXPORT);
            session.report(Diagnostic::error(format!("no function matches the kernel glob `{glob}`")).help(help));
        }
    }
}
