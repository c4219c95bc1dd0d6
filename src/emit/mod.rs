//! The output stage: SPIR-V through LLVM's back end, and a GPU binary through Intel's `ocloc`.
//!
//! Both tools can lose a kernel and still report success, so what they write is checked.

pub(crate) mod binary;
mod contents;
pub(crate) mod ocloc;
mod words;

use inkwell::module::Module;

pub use self::binary::{gpu_binary, gpu_binary_within};
use self::words::Spirv;
use crate::{
    diagnostic::{Diagnostic, Error},
    ir, report,
};

/// Compiles a module that [`lower`](crate::lower) accepted to SPIR-V. The module is left as it was.
///
/// The version is 1.4, unless the triple names one, as `spirv64v1.2` does. Debug info is not carried over.
/// Calls from several threads are safe, but take turns, because LLVM's back end has static state.
///
/// # Errors
/// The module is not for `spir64` or `spirv64`, or the back end reports an error or loses a kernel. On IR that
/// `lower` has not accepted, the back end may also abort the process, which a library cannot prevent.
pub fn spirv(module: &Module<'_>) -> Result<Vec<u8>, Error> {
    // inkwell's `clone` panics on an invalid module.
    let invalid = |problems: String| Diagnostic::error(format!("the module is not valid LLVM IR: {}", problems.trim()));
    ir::Module::from_inkwell(module).verify().map_err(invalid)?;
    spirv_in_place(&module.clone())
}

/// As [`spirv`] for a valid module, which is of no use afterwards.
pub(crate) fn spirv_in_place(module: &Module<'_>) -> Result<Vec<u8>, Error> {
    let handle = ir::Module::from_inkwell(module);
    let triple = handle.triple();
    handle.set_triple(&back_end_triple(&triple).ok_or_else(|| wrong_target(&triple))?);
    // The back end crashes on some debug info, and writes none of it without an extension.
    handle.strip_debug_info();
    let kernels: Vec<_> = handle.kernels().iter().map(|kernel| kernel.name()).collect();
    let extensions = report::extensions(handle);

    let spirv = ir::compile_to_spirv(module, &extensions).map_err(|cause| {
        Diagnostic::error(format!("LLVM's SPIR-V back end refused the module: {cause}"))
            .help("if the whole pipeline ran, xelower should have caught this; please report it with the input")
    })?;

    let mut spirv = Spirv::parse(&spirv).ok_or_else(|| Diagnostic::error("LLVM's back end wrote malformed SPIR-V"))?;
    spirv.spell_out_zeros();

    let entry_points: ir::Set<_> = spirv.entry_points().into_iter().collect();
    let lost = kernels.iter().filter(|&name| !entry_points.contains(name)).map(|name| {
        Diagnostic::error(format!("LLVM's SPIR-V back end made no entry point for kernel `{name}`"))
            .help("give the kernel a plain name and external linkage")
    });
    fail_on(lost)?;
    Ok(spirv.to_bytes())
}

/// Whether a triple is `spir64` or `spirv64`, with any version and vendor.
pub(crate) fn is_device_triple(triple: &str) -> bool {
    back_end_triple(triple).is_some()
}

/// The triple to compile for: the module's SPIR-V version, without a vendor or system that would change the rules.
fn back_end_triple(triple: &str) -> Option<String> {
    let minor_version = match triple.split('-').next()? {
        "spir64" | "spirv64" => 4,
        other => other.strip_prefix("spirv64v1.")?.parse().ok().filter(|&minor: &u8| minor <= 6)?,
    };
    Some(format!("spirv64v1.{minor_version}-unknown-unknown"))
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
