//! The small steps between the passes of the whole pipeline: choosing what to keep, and LLVM's own clean-ups.

use crate::{
    analysis::{call_graph::callers_of, kernel_signature, roots},
    diagnostic::Diagnostic,
    genisa::builtin::{GET_IMAGE, GET_SAMPLER, is_sampled_image_producer},
    ir::{CallingConvention, Linkage, Module, Opcode, Set, Slot},
    options::matches_any,
    session::Session,
};

/// Gives every kernel the kernel convention, and a definition of its own that other modules can see.
pub fn mark_kernels(module: Module<'_>, session: &mut Session<'_>) {
    // rustc merges identical functions, so a kernel or an export may be an alias. SPIR-V has none.
    let roots: Set<_> = roots::roots(module, session.options).into_iter().collect();
    for alias in module.aliases() {
        let mut target = alias.operand(0);
        if let Some(function) = target.as_function().filter(|_| roots.contains(&alias)) {
            target = *function.duplicate();
            target.take_name(alias);
            target.make_external();
        }
        alias.replace_uses_with(target);
        alias.erase_symbol();
    }

    let mut kernels = module.definitions();
    kernels.retain(|function| roots::is_kernel(**function, session.options));
    for kernel in &kernels {
        // LLVM's verifier refuses the kernel convention on such a function.
        if let Some((message, help)) = kernel_signature::unlaunchable(*kernel) {
            session.error(**kernel, message, help);
            continue;
        }
        kernel.set_convention(CallingConvention::SPIR_KERNEL);
        kernel.make_external();
    }
    for glob in &session.options.kernels {
        if !kernels.iter().any(|kernel| matches_any(std::slice::from_ref(glob), &kernel.name())) {
            let help = "the glob is matched against symbol names; in Rust, make the function `#[no_mangle] pub`";
            session.report(Diagnostic::error(format!("no function matches the kernel glob `{glob}`")).help(help));
        }
    }
}

/// Makes the module a whole program: what no kernel or export reaches is dropped, and the rest is internal.
pub fn drop_unreached(module: Module<'_>, session: &mut Session<'_>) {
    let roots: Set<_> = roots::roots(module, session.options).into_iter().collect();
    for symbol in module.symbols().into_iter().filter(|symbol| !symbol.is_declaration()) {
        match (symbol.linkage(), roots.contains(&symbol)) {
            (Linkage::Internal, true) => symbol.make_external(),
            (_, true) => {}
            (Linkage::Appending, false) if !symbol.is_used() => symbol.erase_symbol(),
            (_, false) => symbol.make_internal(),
        }
    }
    module.definitions().into_iter().for_each(|function| function.remove_unreachable_blocks());
    drop_unused(module, session);
}

pub fn drop_unused(module: Module<'_>, _: &mut Session<'_>) {
    module.run_llvm_passes("globaldce");
}

/// Turns the stack slots of unoptimised code into values, which the passes after this see through more easily.
pub fn promote_slots(module: Module<'_>, _: &mut Session<'_>) {
    module.run_llvm_passes("function(mem2reg)");
}

/// Once every call makes its own copy, `byval` on an internal function would only ask for a second one.
pub fn drop_byval(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        let slots = (0..function.parameters().len()).map(Slot::Parameter);
        let by_value: Vec<_> = slots.filter(|&slot| function.has_attribute(slot, "byval")).collect();
        if by_value.is_empty() || function.linkage() != Linkage::Internal || function.is_address_taken() {
            continue;
        }
        for holder in function.calls().into_iter().chain([*function]) {
            by_value.iter().for_each(|&slot| holder.remove_attributes(slot, &["byval"]));
            // Accesses to the copy were the callee's own, and no part of its effects.
            holder.remove_attributes(Slot::Function, &["memory"]);
            holder.drop_tail_marker();
        }
    }
}

/// Brings the producer of a sampled image and IGC's getters into one function, when calls or slots part them.
pub fn inline_sampled_images(module: Module<'_>, _: &mut Session<'_>) {
    let getters: Vec<_> = [GET_IMAGE, GET_SAMPLER].iter().filter_map(|name| module.function(name)).collect();
    let mut producers = module.declarations();
    producers.retain(|function| !getters.is_empty() && is_sampled_image_producer(&function.name()));

    let mut handles: Vec<_> = producers.iter().flat_map(|producer| producer.calls()).collect();
    let (mut seen, mut travels) = (Set::default(), false);
    while let Some(handle) = handles.pop() {
        for user in handle.uses().into_iter().map(|slot| slot.user).filter(|&user| seen.insert(user)) {
            match user.opcode() {
                Some(Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::Select | Opcode::Phi) => handles.push(user),
                _ => travels |= !user.callee().is_some_and(|callee| callee.is_declaration()),
            }
        }
    }
    if !travels {
        return;
    }
    let involved = callers_of(module, producers.into_iter().chain(getters));
    for function in module.definitions().into_iter().filter(|function| involved.contains(function)) {
        for holder in function.calls().into_iter().chain([*function]) {
            holder.remove_attributes(Slot::Function, &["noinline", "optnone"]);
        }
        if !function.is_kernel() {
            function.add_attribute(Slot::Function, "alwaysinline");
        }
    }
    module.run_llvm_passes("always-inline,function(sroa)");
}
