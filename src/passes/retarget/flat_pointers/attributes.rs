//! Removes what a host module says that would be false, or harmful, on the device.

use crate::{
    analysis::notes::Note,
    ir::{CallingConvention, Function, Linkage, Module, Opcode, Slot, Value},
    rebuild::walk::replace_calls,
};

const OF_HOST_FUNCTIONS: &[&str] = &[
    // LLVM's back end calls such a function through a null pointer.
    "nonlazybind",
    // It would keep LLVM's clean-ups from running between the passes.
    "optnone",
    "uwtable",
    "ssp",
    "sspstrong",
    "sspreq",
    "noredzone",
    "target-cpu",
    "target-features",
    "tune-cpu",
    "probe-stack",
    "frame-pointer",
    "min-legal-vector-width",
    "stack-protector-buffer-size",
];
/// An object can have address 0 in local and in private memory.
const DENYING_NULL: &[&str] = &["nonnull", "dereferenceable", "dereferenceable_or_null"];
const OF_HOST_CALLS: &[&str] = &["sret", "inreg"];

pub fn drop_host_details(module: Module<'_>) {
    for alias in module.aliases() {
        alias.replace_uses_with(alias.operand(0));
    }
    for global in module.globals().into_iter().filter(|global| global.linkage() != Linkage::Appending) {
        global.leave_comdat();
    }
    // It takes only a variable itself, and `xe-check` refuses that.
    for intrinsic in module.declarations().into_iter().filter(|it| it.name().starts_with("llvm.threadlocal.address")) {
        replace_calls(intrinsic, |call| Some(call.operand(0)));
    }
    for function in module.functions() {
        clean_function(function);
    }
}

fn clean_function(function: Function<'_>) {
    function.leave_comdat();
    function.clear_section();
    if !function.is_intrinsic() {
        clean_signature(*function);
    }
    let mut handles_exceptions = false;
    for instruction in function.instructions() {
        handles_exceptions |=
            matches!(instruction.opcode(), Some(Opcode::Invoke | Opcode::LandingPad | Opcode::Resume));
        if instruction.is(Opcode::Load) {
            DENYING_NULL.iter().for_each(|kind| instruction.drop_metadata(kind));
        } else if is_hint(instruction) {
            Value::erase_all(&[instruction]);
        } else if instruction.is_call_site() {
            // Later passes hand stack slots to calls that had none.
            instruction.drop_tail_marker();
            clean_signature(instruction);
        }
    }
    if function.personality().is_some() && !handles_exceptions {
        function.drop_personality();
    }
}

/// Takes a function or a call site.
fn clean_signature(holder: Value<'_>) {
    use CallingConvention as Convention;
    holder.remove_attributes(Slot::Function, OF_HOST_FUNCTIONS);
    for slot in (0..holder.attributed_parameters()).map(Slot::Parameter).chain([Slot::Return]) {
        holder.remove_attributes(slot, DENYING_NULL);
        holder.remove_attributes(slot, OF_HOST_CALLS);
    }
    if holder.convention().marks_kernel() && !holder.is_call_site() {
        holder.set_convention(Convention::SPIR_KERNEL);
    } else if holder.called_intrinsic().is_none() {
        let calls_kernel = holder.callee().is_some_and(|callee| callee.convention().marks_kernel());
        holder.set_convention(if calls_kernel { Convention::SPIR_KERNEL } else { Convention::SPIR_FUNC });
    }
}

/// Whether this call only informs an optimiser that has no more use for it.
fn is_hint(instruction: Value<'_>) -> bool {
    match instruction.called_intrinsic().as_deref() {
        Some("llvm.assume" | "llvm.invariant.start" | "llvm.invariant.end") => true,
        Some("llvm.lifetime.start" | "llvm.lifetime.end") => {
            !Note::Optimised.is_in(instruction.module()) || !instruction.operands().any(|slot| slot.is(Opcode::Alloca))
        }
        // A barrier for the optimiser.
        None if instruction.is(Opcode::Call) && instruction.ty().is_void() => {
            instruction.called_value().inline_asm_text().is_some_and(|text| text.is_empty())
        }
        _ => false,
    }
}
