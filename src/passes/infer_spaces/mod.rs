//! Not written yet.

use crate::{ir::Module, session::Session};

pub fn run(_module: Module<'_>, _session: &mut Session<'_>) {}
