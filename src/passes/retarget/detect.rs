//! Notes that a module is host code, for the passes that come after its pointers have ceased to show it.

use crate::{analysis::notes::Note, dialect::machine::is_flat, ir::Module, session::Session};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    if is_flat(module) {
        Note::HostCode.add_to(module);
    }
}
