//! Runs global constructors at compile time, since the device runs none. What they write becomes initialisers.
//!
//! LLVM's own evaluator has already had its turn in an optimised module, and gives up at any loop.

mod evaluator;
mod memory;

use self::{evaluator::Evaluator, memory::Memory};
use crate::{
    analysis::{call_graph::Reachable, roots::roots},
    ir::{Function, Global, Linkage, Map, Module, Value},
    session::Session,
    target::mangling::demangle,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let Some(list) = module.globals().into_iter().find(|it| it.name() == "llvm.global_ctors") else { return };
    let Some(constructors) = in_order(list) else { return };
    let mut needed = roots(module, session.options);
    needed.retain(|root| root.linkage() != Linkage::Appending && !constructors.iter().any(|it| **it == *root));

    let mut memory = Memory::new(module);
    let mut failures = Map::default();
    for &constructor in &constructors {
        if let Err(failure) = Evaluator::new(&mut memory).run(constructor) {
            // It may be meant for the host alone, in a file that holds both.
            let touched = Reachable::from_roots(&[*constructor]).symbols.into_iter().filter_map(Value::as_global);
            for variable in touched.filter(|variable| !variable.is_read_only() && !variable.is_declaration()) {
                memory.forget(variable);
                failures.entry(variable.name()).or_insert_with(|| failure.clone());
            }
        }
    }
    // Variables are replaced below, but no function is.
    needed.retain(|root| root.as_function().is_some());
    let exported = roots(module, session.options).into_iter().filter(|it| it.as_global().is_some()).map(Value::name);
    let mut used: Vec<_> = exported.collect();
    memory.commit();
    used.extend(Reachable::from_roots(&needed).symbols.into_iter().map(Value::name));
    for (name, failure) in used.iter().filter_map(|name| Some((name, failures.get(name)?))) {
        let message =
            format!("the global constructor of `{}` cannot be run at compile time: it {}", demangle(name), failure.why);
        let help =
            "the device runs no constructors; give the variable a constant initialiser, or set it up in a kernel";
        session.error(failure.at, message, help);
    }
    if !session.has_errors() {
        list.erase_symbol();
        // C++ for OpenCL makes a kernel of each, for the host to launch.
        constructors.iter().filter(|it| it.is_kernel()).for_each(|kernel| kernel.make_internal());
        module.run_llvm_passes("globaldce");
    }
}

/// `None` if one is not defined, which `xe-check` reports.
fn in_order(list: Global<'_>) -> Option<Vec<Function<'_>>> {
    let entries = list.initializer()?;
    let read = |at| {
        let entry = entries.constant_member(at)?;
        let constructor = entry.constant_member(1)?.without_pointer_casts().as_function()?;
        (!constructor.is_declaration()).then_some((entry.constant_member(0)?.as_unsigned()?, constructor))
    };
    let mut all: Vec<_> = (0..entries.ty().member_count()).map(read).collect::<Option<_>>()?;
    all.sort_by_key(|&(priority, _)| priority);
    Some(all.into_iter().map(|(_, constructor)| constructor).collect())
}
