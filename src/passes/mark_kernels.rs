//! Gives every kernel the kernel convention, and a definition of its own that other modules can see.

use crate::{
    analysis::{kernel_arguments, launch, notes::Note, roots},
    diagnostic::Diagnostic,
    dialect::{
        self,
        gpu::{self, nvvm},
    },
    ir::{CallingConvention, Module, Opcode, Set, Slot},
    options::matches_any,
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    adopt_annotations(module);
    // What tells is gone after the next stage.
    if gpu::has_warps(module) {
        Note::Warps.add_to(module);
    }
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
        roots::drop_kernel_section(*kernel);
    }
    for glob in &session.options.kernels {
        if !kernels.iter().any(|kernel| matches_any(std::slice::from_ref(glob), &kernel.name())) {
            let help = format!("the glob is matched against symbol names; {}", dialect::HOW_TO_EXPORT);
            session.report(Diagnostic::error(format!("no function matches the kernel glob `{glob}`")).help(help));
        }
    }
}

/// Does what LLVM 22 does as it reads NVVM's older way to mark kernels and their launch bounds.
fn adopt_annotations(module: Module<'_>) {
    for (function, key, value) in nvvm::annotations(module) {
        if key == "kernel" && value == 1 && kernel_arguments::unlaunchable(function).is_none() {
            function.set_convention(CallingConvention::SPIR_KERNEL);
        } else if let Some((bound @ ("maxntid" | "reqntid"), axis)) = key.split_at_checked(7) {
            let attribute = format!("nvvm.{bound}");
            let mut sizes = launch::listed_in(function, &attribute).unwrap_or_default();
            sizes.resize(3, 1);
            sizes["xyz".find(axis).unwrap_or(0)] = value;
            function.set_string_attribute(
                Slot::Function,
                &attribute,
                &format!("{},{},{}", sizes[0], sizes[1], sizes[2]),
            );
        }
    }
    module.erase_named_metadata("nvvm.annotations");
}
