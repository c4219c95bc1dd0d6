//! Writing a lowered module as SPIR-V.

use inkwell::{
    OptimizationLevel,
    module::Module,
    targets::{CodeModel, FileType, RelocMode, Target, TargetTriple},
};

use crate::{Diagnostic, Error, ir};

/// Compiles a module that [`lower`](crate::lower) accepted to SPIR-V, with LLVM's back end.
pub fn spirv(module: &Module<'_>) -> Result<Vec<u8>, Error> {
    ir::initialize_spirv();
    let failed = |cause: String| Diagnostic::error(format!("LLVM cannot write SPIR-V: {cause}"));
    let triple = TargetTriple::create("spirv64-unknown-unknown");
    let target = Target::from_triple(&triple).map_err(|cause| failed(cause.to_string()))?;
    let machine = target
        .create_target_machine(&triple, "", "", OptimizationLevel::None, RelocMode::Default, CodeModel::Default)
        .ok_or_else(|| failed("no target machine".into()))?;
    let copy = module.clone();
    copy.set_triple(&triple);
    let buffer = machine.write_to_memory_buffer(&copy, FileType::Object).map_err(|cause| failed(cause.to_string()))?;
    let bytes = buffer.as_slice();
    Ok(bytes[..bytes.len() / 4 * 4].to_vec())
}
