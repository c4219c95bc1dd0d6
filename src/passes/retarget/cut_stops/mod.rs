//! Panics, traps and aborts stop the work-item, which then writes nothing more.
//!
//! The device cannot abort, and IGC takes `llvm.trap` for a promise that the check before it never fails. So
//! this pass replaces each with a marker, and `xe-retarget-returns` turns the markers into returns.

mod site;

use crate::{
    dialect,
    ir::{Builder, Function, Module, Set},
    session::Session,
    target::stops::{MARKER, STACK_OVERFLOW},
};

/// Ends each block at its call of a function that stops the program.
pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let stops: Vec<_> = module.functions().into_iter().filter(|&function| is_stop(function)).collect();
    let is_called = |stop: &Function<'_>| !stop.calls().is_empty();
    if !stops.iter().any(is_called) {
        return;
    }
    let (void, word) = (module.context().void(), module.context().int(32));
    let marker = module.builtin(MARKER, void.function(&[word, word]), &["noreturn"]);
    let mut sites = site::Sites::default();
    let is_stop: Set<_> = stops.iter().copied().collect();
    for function in module.definitions().into_iter().filter(|function| !is_stop.contains(function)) {
        let mut was_cut = false;
        for block in function.blocks() {
            let Some(call) = block.instructions().find(|it| it.callee().is_some_and(|it| is_stop.contains(&it))) else {
                continue;
            };
            let builder = Builder::before(call);
            let place = match session.options.panic_status {
                true => sites.record(&builder, call, &mut session.panic_sites),
                false => [word.zero(); 2],
            };
            builder.call(marker, &place);
            call.end_block_here();
            was_cut = true;
        }
        if was_cut {
            function.remove_unreachable_blocks();
        }
    }

    // One whose address is taken stays as a declaration, for when the calls through it are direct.
    stops.iter().for_each(|stop| stop.delete_body());
    stops.into_iter().filter(|stop| !stop.is_address_taken()).for_each(|stop| stop.erase_symbol());
}

/// Whether calling this function does nothing but report an error and end the program.
fn is_stop(function: Function<'_>) -> bool {
    ["llvm.trap", "llvm.ubsantrap", STACK_OVERFLOW].contains(&function.name().as_str()) || dialect::is_stop(function)
}
