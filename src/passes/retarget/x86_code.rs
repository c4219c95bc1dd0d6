//! Turns SSE's and SSE2's intrinsics, and some inline assembly, into plain IR. What it leaves is an error later.

use crate::{
    dialect::{
        gpu::Call,
        x86::{self, assembly, intrinsics},
    },
    ir::{Builder, Module, Opcode, Value},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    if !x86::is_target_of(module) {
        return;
    }
    for function in module.declarations().into_iter().filter(|function| function.is_intrinsic()) {
        let name = function.name();
        let Some((_, build)) = intrinsics::find(&name) else { continue };
        for call in function.calls().into_iter().filter(|call| call.is(Opcode::Call)) {
            let builder = Builder::before(call);
            build(&Call::new(&builder, &name, &call.arguments(), call.ty())).inspect(|it| replace(call, &[it.value]));
        }
    }
    for call in module.instructions().filter(|it| it.is(Opcode::Call)) {
        // Assembly with no text is a barrier for the optimiser, and stays until that has run.
        if let Some(text) = call.called_value().inline_asm_text().filter(|text| !text.trim().is_empty()) {
            let builder = Builder::before(call);
            assembly::translate(&builder, call, &text).inspect(|outputs| replace(call, outputs));
        }
    }
}

fn replace<'ir>(call: Value<'ir>, results: &[Value<'ir>]) {
    match results {
        _ if call.ty().is_void() => call.erase(),
        [only] => call.replace_with(*only),
        _ => call.replace_with(Builder::before(call).assemble(call.ty(), results)),
    }
}
