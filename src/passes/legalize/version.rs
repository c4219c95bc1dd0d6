//! Puts the version of SPIR-V that was asked for in the triple, where every writer of SPIR-V looks for it.

use crate::{ir::Module, session::Session, target::features::SpirvVersion};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if let Some(version) = session.options.spirv_version
        && SpirvVersion::of_triple(&module.triple()).is_some()
    {
        module.set_triple(&format!("spirv64v1.{}-unknown-unknown", version.minor()));
    }
}
