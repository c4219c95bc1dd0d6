//! Panics, traps and aborts stop the work-item, which then writes nothing more.
//!
//! The device cannot abort, and IGC takes `llvm.trap` for a promise that the check before it never fails. So
//! [`cut`] replaces each with a marker, and [`propagate`] turns the markers into returns.

mod missed_barriers;
mod propagate;
mod site;

pub use propagate::propagate;

use crate::{
    ir::{Builder, Function, Module, Set, Slot},
    mangling::demangle,
    session::Session,
};

/// `void (i32 site, i32 line)`, followed by `unreachable`. It exists only while the pass runs.
const MARKER: &str = "xelower.stop";

/// What a pass calls to stop a work-item whose stack is full. The report gives the name as the cause.
pub const STACK_OVERFLOW: &str = "stack overflow";

const LIBRARY_STOPS: &[&str] = &[
    STACK_OVERFLOW,
    "abort",
    "exit",
    "_Exit",
    "__assert_fail",
    "__assert_rtn",
    "__assertfail",
    "__stack_chk_fail",
    "__cxa_pure_virtual",
    "_ZSt9terminatev",
];

/// Ends each block at its call of a function that stops the program. Returns whether there were any.
pub fn cut(module: Module<'_>, session: &mut Session<'_>) -> bool {
    let stops: Vec<_> = module.functions().into_iter().filter(|&function| is_stop(function)).collect();
    let is_called = |stop: &Function<'_>| !stop.calls().is_empty();
    if !stops.iter().any(is_called) {
        return false;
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
    true
}

/// Whether calling this function does nothing but report an error and end the program.
fn is_stop(function: Function<'_>) -> bool {
    let name = function.name();
    if ["llvm.trap", "llvm.ubsantrap"].contains(&name.as_str()) {
        return true;
    }
    if function.is_declaration() && LIBRARY_STOPS.contains(&name.as_str()) {
        return true;
    }
    if function.is_kernel() || !function.has_attribute(Slot::Function, "noreturn") {
        return false;
    }
    let name = demangle(&name);
    let is_standard = ["core::", "alloc::", "std::"].iter().any(|it| name.trim_start_matches('<').starts_with(it));
    // The library's generic code may never return because of a closure, whose effects have to stay.
    let path = name.split('<').next().unwrap_or_default();
    let only_fails = ["panic", "fail", "_overflow", "alloc_error", "handle_error"].iter().any(|it| path.contains(it));
    name.ends_with("rust_begin_unwind") || (is_standard && (function.is_declaration() || only_fails))
}

/// Drops what built the messages of the panics that were cut. Every handle into the module is stale afterwards.
pub fn drop_messages(module: Module<'_>) {
    // Unoptimised code fills in `fmt::Arguments` through calls, which hide that nothing reads the result.
    for function in module.definitions() {
        let name = demangle(&function.name());
        let is_constructor = ["core::fmt::rt::", "core::fmt::Arguments"].iter().any(|it| name.starts_with(it));
        if is_constructor && !function.has_attribute(Slot::Function, "noinline") {
            function.add_attribute(Slot::Function, "alwaysinline");
        }
    }
    module.run_llvm_passes("globaldce,always-inline,function(sroa,dce),deadargelim,function(sroa,dce),globaldce");
}
