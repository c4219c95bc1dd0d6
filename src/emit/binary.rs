//! GPU binaries. `ocloc` can lose a kernel or a symbol and still report success, so what it writes is checked.

use std::time::Duration;

use super::{contents, contents::Contents, fail_on, ocloc::Ocloc, words};
use crate::{
    diagnostic::{Diagnostic, Error, Severity},
    options::Options,
    report::{Report, private_memory_warning},
    target::{device::Device, mangling::demangle},
};

/// Compiles SPIR-V to a GPU binary with the `ocloc` on `PATH`, in the format that its own driver prefers.
///
/// `ocloc` gets 3 seconds for each kilobyte, and at least 20. It gets no build options, so for a module whose
/// [`Report::build_options`] are not empty, use [`compile`](crate::compile).
///
/// # Errors
/// The module has no kernel; `ocloc` is missing, fails or runs out of time; or its binary lacks a kernel or has an
/// unresolved symbol.
pub fn gpu_binary(spirv: &[u8], device: Device) -> Result<Vec<u8>, Error> {
    build(&Ocloc { options: &Options::new(device), time_limit: None }, spirv, &mut Report::default())
}

/// As [`gpu_binary`], with a time limit of your own.
///
/// # Errors
/// As for [`gpu_binary`].
pub fn gpu_binary_within(spirv: &[u8], device: Device, time_limit: Duration) -> Result<Vec<u8>, Error> {
    build(&Ocloc { options: &Options::new(device), time_limit: Some(time_limit) }, spirv, &mut Report::default())
}

/// Builds the module that `report` describes, and adds to that what each kernel costs.
pub(crate) fn build(ocloc: &Ocloc<'_>, spirv: &[u8], report: &mut Report) -> Result<Vec<u8>, Error> {
    let kernels = words::entry_points(spirv).ok_or_else(|| Diagnostic::error("the input for ocloc is not SPIR-V"))?;
    if kernels.is_empty() {
        let help = "mark a function `spir_kernel`, or name it with --kernel; write a library as SPIR-V";
        return Err(Diagnostic::error("the module has no kernel to put in a GPU binary").help(help).into());
    }
    // A portable module's report leaves out the options that only Intel's compiler knows.
    let mut options: Vec<&str> =
        report.exports.build_options().filter(|it| !report.build_options.contains(it)).collect();
    options.extend([&*report.build_options, &ocloc.options.ocloc_options]);
    let binary = ocloc.compile(spirv, options.join(" ").trim())?;
    let contents = contents::read(&binary).ok_or_else(|| {
        Diagnostic::error("what ocloc wrote is not a whole GPU binary").help("check that TMPDIR has free space")
    })?;
    check(&contents, &kernels, report)?;
    add_costs(&contents, report);
    Ok(binary)
}

fn check(contents: &Contents, kernels: &[String], report: &Report) -> Result<(), Error> {
    let dropped = kernels.iter().filter(|&name| !contents.kernels.contains_key(name)).map(|name| {
        Diagnostic::error(format!("ocloc reported success, but its binary has no code for kernel `{name}`"))
            .help("IGC drops a kernel whose signature it cannot take; run the whole pipeline, or xe-kernel-abi")
    });
    let unresolved = contents.unresolved.iter().map(|name| {
        Diagnostic::error(format!("ocloc reported success, but left `{}` unresolved", demangle(name)))
            .help("give its definition as another input, or write SPIR-V and link that later")
    });
    let exports = report.exports.functions.iter().chain(&report.exports.variables);
    let lost = exports.filter(|&name| !contents.defined.contains(name)).map(|name| {
        Diagnostic::error(format!("ocloc reported success, but its binary lacks the export `{}`", demangle(name)))
            .help("narrow the --export glob, or write SPIR-V and link that later")
    });
    fail_on(dropped.chain(unresolved).chain(lost))
}

fn add_costs(contents: &Contents, report: &mut Report) {
    for kernel in &mut report.kernels {
        let Some(cost) = contents.kernels.get(&kernel.name).filter(|cost| cost.simd > 0) else { continue };
        kernel.simd = Some(cost.simd);
        (kernel.private_bytes, kernel.spill_bytes) = (Some(cost.private_bytes), cost.spill_bytes);
        if let Some((message, help)) = private_memory_warning(&kernel.name, "", cost.private_bytes) {
            // The figure replaces the checker's estimate.
            let is_estimate = |it: &Diagnostic| {
                it.help.as_deref() == Some(help)
                    && it.place.as_ref().is_some_and(|it| it.symbol == demangle(&kernel.name))
            };
            report.warnings.retain(|warning| !is_estimate(warning));
            report.warnings.push(Diagnostic::new(Severity::Warning, message).help(help));
        }
    }
}

/// Puts binaries, each with its hardware version, in an `ar` archive as `ocloc` lays one out.
///
/// `ocloc` itself would build one module for all devices, and add it for the driver to build on any other.
pub(crate) fn archive(binaries: &[(String, Vec<u8>)]) -> Vec<u8> {
    const HEADER_BYTES: usize = 60;
    fn add(archive: &mut Vec<u8>, name: String, bytes: &[u8]) {
        archive.extend(format!("{:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", name + "/", 0, 0, 0, 644, bytes.len()).bytes());
        archive.extend(bytes);
        archive.resize(archive.len().next_multiple_of(2), b'\n');
    }
    let mut archive = b"!<arch>\n".to_vec();
    for (index, (version, binary)) in binaries.iter().enumerate() {
        // The driver reads each binary in place, so a member before it aligns it to 8 bytes.
        let padding = vec![b' '; 8 - (archive.len() + 2 * HEADER_BYTES) % 8];
        add(&mut archive, format!("pad_{index}"), &padding);
        add(&mut archive, format!("64.{version}"), binary);
    }
    archive
}
