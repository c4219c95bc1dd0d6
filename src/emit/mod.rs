//! The output stage: SPIR-V from xelower's own writer, and a GPU binary through Intel's `ocloc`.

pub(crate) mod binary;
mod contents;
pub(crate) mod ocloc;
mod spirv;
mod words;

use inkwell::module::Module;

pub use self::binary::{gpu_binary, gpu_binary_within};
use self::spirv::Written;
use crate::{
    diagnostic::{Diagnostic, Error},
    ir,
    options::Options,
    passes::{expand_builtins, legalize},
    session::Session,
    target::{
        builtins::{self, Builtin, Operation, Special},
        features::SpirvVersion,
    },
};

/// Writes a module that [`lower`](crate::lower) accepted as SPIR-V. The module is left as it was.
///
/// The version is 1.4, unless the triple names one, as `spirv64v1.2` does and as [`Options::spirv_version`] makes it.
/// Of debug info, the source lines are kept. Calls from several threads run in parallel.
///
/// # Errors
/// The module is not for `spir64` or `spirv64`, or holds something that SPIR-V cannot express.
pub fn spirv(module: &Module<'_>) -> Result<Vec<u8>, Error> {
    Ok(spirv_in_place(ir::Module::from_inkwell(&copy_of(module)?), &Options::default())?.bytes)
}

pub(crate) fn copy_of<'ir>(module: &Module<'ir>) -> Result<Module<'ir>, Diagnostic> {
    // inkwell's `clone` panics on an invalid module.
    let invalid = |problems: String| Diagnostic::error(format!("the module is not valid LLVM IR: {}", problems.trim()));
    ir::Module::from_inkwell(module).verify().map_err(invalid)?;
    Ok(module.clone())
}

/// As [`spirv`] for a valid module. One that has not been through the whole pipeline may change.
pub(crate) fn spirv_in_place(module: ir::Module<'_>, options: &Options) -> Result<Written, Error> {
    let triple = module.triple();
    let version = SpirvVersion::of_triple(&triple).ok_or_else(|| wrong_target(&triple))?;
    let mut session = Session::new(options);
    expand_what_is_left(module, &mut session);
    let faults = match spirv::write(module, options.spirv_version.unwrap_or(version).minor()) {
        Ok(written) if !session.has_errors() => return Ok(written),
        outcome => outcome.err().unwrap_or_default(),
    };
    faults.into_iter().for_each(|fault| session.error(fault.at, fault.obstacle.cause, fault.obstacle.remedy));
    session.finish_pass(module);
    Err(Error { diagnostics: session.diagnostics })
}

/// Takes apart the builtins and intrinsics of ordinary OpenCL C, in a module that only some passes have seen.
fn expand_what_is_left(module: ir::Module<'_>, session: &mut Session<'_>) {
    let (mut has_atomics, mut has_intrinsics) = (false, false);
    for function in module.declarations().into_iter().filter(|function| function.is_used()) {
        match builtins::resolve(function) {
            Some(Ok(Builtin { operation: Operation::Special(Special::Atomic), .. })) => has_atomics = true,
            None => has_intrinsics |= function.is_intrinsic(),
            Some(_) => {}
        }
    }
    if has_atomics {
        expand_builtins::run(module, session);
    }
    if has_intrinsics {
        legalize::intrinsics::run(module, session);
    }
}

/// Whether a triple is `spir64` or `spirv64`, with any version and vendor.
pub(crate) fn is_device_triple(triple: &str) -> bool {
    SpirvVersion::of_triple(triple).is_some()
}

fn wrong_target(triple: &str) -> Diagnostic {
    let target = if triple.is_empty() { "has no target triple".into() } else { format!("is for `{triple}`") };
    Diagnostic::error(format!("the module {target}, and SPIR-V needs `spir64` or `spirv64`"))
        .help("run the whole pipeline, or at least xe-retarget")
}

/// A name, without the zeros that pad it.
fn padded_name(padded: &[u8]) -> String {
    String::from_utf8_lossy(padded.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

fn fail_on(errors: impl Iterator<Item = Diagnostic>) -> Result<(), Error> {
    let diagnostics: Vec<_> = errors.collect();
    if diagnostics.is_empty() { Ok(()) } else { Err(Error { diagnostics }) }
}
