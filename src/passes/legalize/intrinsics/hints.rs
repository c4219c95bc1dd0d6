//! Removes what only informs an optimiser or a CPU.

use crate::ir::{Builder, Module, Opcode, Value};

/// Intrinsics that do nothing on the device.
const WITHOUT_EFFECT: &[&str] = &[
    "assume",
    "donothing",
    "sideeffect",
    "fake.use",
    "invariant.start",
    "invariant.end",
    "noalias.scope.decl",
    "prefetch",
    "stacksave",
    "stackrestore",
    "var.annotation",
    "codeview.annotation",
    "pseudoprobe",
    "pcmarker",
    "returnaddress",
    "x86.sse2.pause",
    "aarch64.hint",
    "arm.hint",
];
/// Intrinsics that give their first argument.
const IDENTITIES: &[&str] = &[
    "expect",
    "expect.with.probability",
    "annotation",
    "ptr.annotation",
    "launder.invariant.group",
    "strip.invariant.group",
    "ssa.copy",
    "arithmetic.fence",
];

/// Whether LLVM's `lower-constant-intrinsics` has work with this function.
pub fn needs_folding(symbol: &str) -> bool {
    symbol.starts_with("llvm.objectsize.") || symbol.starts_with("llvm.is.constant.")
}

/// IGC shares registers between stack slots by these markers. SPIR-V has them only for a slot itself.
pub fn is_stray_lifetime(name: &str, call: Value<'_>) -> bool {
    name.starts_with("lifetime.") && !call.arguments().last().is_some_and(|pointer| pointer.is(Opcode::Alloca))
}

pub fn expand<'ir>(builder: &Builder<'ir>, name: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    match name {
        _ if WITHOUT_EFFECT.contains(&name) => Some(if call.ty().is_void() { call } else { call.ty().zero() }),
        _ if IDENTITIES.contains(&name) => Some(call.operand(0)),
        "allow.runtime.check" | "allow.ubsan.check" | "widenable.condition" => Some(builder.int(1, 1)),
        // To nearest, always.
        "get.rounding" => Some(call.ty().constant(1)),
        _ => None,
    }
}

/// Barriers for the optimiser are assembly with no instruction. A result is the one operand.
pub fn remove_empty_assembly(module: Module<'_>) {
    for call in module.instructions().filter(|it| it.is(Opcode::Call)) {
        if !call.called_value().inline_asm_text().is_some_and(|text| matches!(text.trim(), "" | "pause")) {
            continue;
        }
        match call.arguments()[..] {
            _ if call.ty().is_void() => call.erase(),
            [operand] if operand.ty() == call.ty() => call.replace_with(operand),
            _ => {}
        }
    }
}
