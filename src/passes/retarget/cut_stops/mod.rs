//! Panics, throws, traps and aborts stop the work-item, which then writes nothing more.
//!
//! The device cannot abort, and IGC takes `llvm.trap` for a promise that the check before it never fails. So
//! this pass replaces each with a marker, and `xe-retarget-returns` turns the markers into returns.
//!
//! One rule finds them in every language: a stop is a call that never returns, and that the device cannot make. The
//! code that leads only there runs as long as the host could see a difference, so a `printf` or a store before an
//! `abort` stays. After the last of those, whatever needs the host goes too:
//!
//! ```llvm
//! store i32 1, ptr %status                             store i32 1, ptr %status
//! %e = call ptr @__cxa_allocate_exception(i64 4)  =>   call void @xelower.stop(i32 0, i32 0)
//! store i32 7, ptr %e                                  unreachable
//! call void @__cxa_throw(ptr %e, ...)
//! unreachable
//! ```
//!
//! A dialect only adds the functions of its library that report a failure, whose bodies are then not entered.

mod effects;
mod plan;
mod site;
mod text;

use self::effects::{Effects, Summaries};
use crate::{
    analysis::call_graph::callees_first,
    dialect,
    ir::{Builder, Function, Linkage, Map, Module, Opcode, Set, Slot, Value},
    session::Session,
    target::stops::{MARKER, STACK_OVERFLOW},
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let mut summaries = Summaries::of_declarations(module, session.options);
    let mut stops: Set<_> = module.functions().into_iter().filter(|&it| is_stop(it, &summaries)).collect();
    let has_dead_end = |function: &Function<'_>| {
        never_returns(*function) || function.blocks().any(|block| block.terminator().is(Opcode::Unreachable))
    };
    if stops.is_empty() && !module.definitions().iter().any(has_dead_end) {
        return;
    }
    let mut cuts = Map::default();
    for function in callees_first(module) {
        if stops.contains(&function) {
            continue;
        }
        let (found, effects) = plan::plan(function, &summaries, &stops);
        // A handler that only loops would hang the device.
        if never_returns(function) && function.linkage() == Linkage::Internal && effects == Effects::default() {
            stops.insert(function);
        }
        summaries.of_functions.insert(function, effects);
        cuts.insert(function, found);
    }

    let mut sites = site::Sites::default();
    for function in module.definitions() {
        let Some(cuts) = cuts.get(&function).filter(|cuts| !cuts.is_empty()) else { continue };
        let (void, word) = (module.context().void(), module.context().int(32));
        let marker = module.builtin(MARKER, void.function(&[word, word]), &["noreturn"]);
        for &cut in cuts {
            let builder = Builder::before(cut.start);
            let place = match session.options.panic_status {
                true => sites.record(&builder, cut, &mut session.panic_sites),
                false => [word.zero(); 2],
            };
            builder.call(marker, &place);
        }
        cuts.iter().map(|cut| cut.start).for_each(Value::end_block_here);
        function.remove_unreachable_blocks();
    }

    // One whose address is taken stays as a declaration, for when the calls through it are direct.
    let stops: Vec<_> = module.functions().into_iter().filter(|function| stops.contains(function)).collect();
    stops.iter().for_each(|stop| stop.delete_body());
    stops.into_iter().filter(|stop| !stop.is_address_taken() && !stop.is_used()).for_each(|stop| stop.erase_symbol());
}

fn never_returns(function: Function<'_>) -> bool {
    function.has_attribute(Slot::Function, "noreturn") && !function.is_kernel()
}

/// Whether calling this function does nothing but report an error and end the program.
fn is_stop<'ir>(function: Function<'ir>, summaries: &Summaries<'ir>) -> bool {
    ["llvm.trap", "llvm.ubsantrap", STACK_OVERFLOW].contains(&function.name().as_str())
        || (never_returns(function) && summaries.needs_host(function))
        || dialect::is_stop(function)
}
