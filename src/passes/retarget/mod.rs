//! `xe-retarget`: host IR becomes device IR.

use crate::{ir::Module, rebuild::flat_pointers, session::Session};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    flat_pointers::move_to_device(module, session);
}
