//! Drops what cannot run.

use crate::{
    analysis::roots,
    ir::{Linkage, Module, Set},
    session::Session,
};

/// Makes the module a whole program: what no kernel or export reaches is dropped, and the rest is internal.
pub fn unreached_symbols(module: Module<'_>, session: &mut Session<'_>) {
    let roots: Set<_> = roots::roots(module, session.options).into_iter().collect();
    for symbol in module.symbols().into_iter().filter(|symbol| !symbol.is_declaration()) {
        match (symbol.linkage(), roots.contains(&symbol)) {
            (Linkage::Internal, true) => symbol.make_external(),
            (_, true) => {}
            (Linkage::Appending, false) if !symbol.is_used() => symbol.erase_symbol(),
            (_, false) => symbol.make_internal(),
        }
    }
    unreachable_blocks(module, session);
    unused_symbols(module, session);
}

pub fn unused_symbols(module: Module<'_>, _: &mut Session<'_>) {
    module.run_llvm_passes("globaldce");
}

pub fn unreachable_blocks(module: Module<'_>, _: &mut Session<'_>) {
    module.definitions().into_iter().for_each(|function| function.remove_unreachable_blocks());
}
