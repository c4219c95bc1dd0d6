//! Drops the code that a crate keeps for extensions of x86 which it first asks `cpuid` for.
//!
//! `cpuid` reports none, so that code never runs. No optimiser can tell, since the answer is cached in a static, and
//! the code is full of intrinsics that the device lacks. It becomes a trap, as it would on such a processor.
//!
//! A crate that uses an extension without asking is left alone, so that its intrinsics are errors.

use crate::{
    analysis::roots::roots,
    dialect::{rust, x86},
    ir::{Builder, Function, Module, Set, Value},
    session::Session,
    target::mangling::demangle,
};

pub fn run<'ir>(module: Module<'ir>, session: &mut Session<'_>) {
    if !x86::is_target_of(module) {
        return;
    }
    let asking = asking_crates(module);
    // What the kernels themselves are compiled for needs no asking.
    let roots = roots(module, session.options).into_iter().filter_map(Value::as_function);
    let Some(given) = roots.map(x86::extensions).collect::<Option<Vec<_>>>().filter(|_| !asking.is_empty()) else {
        return;
    };
    let given: Set<_> = given.into_iter().flatten().collect();
    let needs_more = |function: &Function<'_>| x86::extensions(*function).is_some_and(|own| !own.is_subset(&given));
    let asks = |function: Function<'_>| asking.contains(&crate_of(function));

    let extended: Set<_> = module.definitions().into_iter().filter(needs_more).collect();
    for function in module.definitions().into_iter().filter(|&function| asks(function)) {
        let enters = |it: &Value<'ir>| it.is_call_site() && it.callee().is_some_and(|it| extended.contains(&it));
        let entries: Vec<_> = match extended.contains(&function) {
            true => vec![function.after_allocas()],
            false => function.blocks().filter_map(|block| block.instructions().find(enters)).collect(),
        };
        for entry in entries {
            Builder::before(entry).call_intrinsic("llvm.trap", &[], &[]);
            entry.end_block_here();
        }
        function.remove_unreachable_blocks();
    }
    module.run_llvm_passes("globaldce");
}

/// The crates that execute `cpuid`, themselves or through the crates that exist to do so.
fn asking_crates(module: Module<'_>) -> Set<String> {
    let askers = module.instructions().filter(|&it| x86::assembly::asks_for_extensions(it));
    let (mut pending, mut seen, mut crates) =
        (Vec::from_iter(askers.map(Value::function)), Set::default(), Set::default());
    while let Some(function) = pending.pop() {
        match crate_of(function) {
            _ if !seen.insert(function) => {}
            name if rust::asks_cpuid_for_others(&name) => {
                pending.extend(function.calls().into_iter().map(Value::function))
            }
            name => _ = crates.insert(name),
        }
    }
    crates
}

fn crate_of(function: Function<'_>) -> String {
    rust::crate_of(&demangle(&function.name())).to_owned()
}
