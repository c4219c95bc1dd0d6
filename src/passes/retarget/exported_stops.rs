//! Warns of the functions that can stop a work-item, and that other modules call. They cannot stop such a caller.

use crate::{
    ir::{Linkage, Module},
    session::Session,
    target::{mangling::COPY_SEPARATOR, stops::STOPPABLE},
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for function in module.definitions().into_iter().filter(|function| function.linkage() != Linkage::Internal) {
        if module.function(&format!("{}{COPY_SEPARATOR}{STOPPABLE}", function.name())).is_some() {
            session.warning(
                *function,
                "this exported function can panic or trap, which cannot stop a caller in another module",
                "it returns zero to such a caller; give xelower both modules as inputs to stop the work-item",
            );
        }
    }
}
