//! The pass plugin for `opt` and `clang`.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_void};

use inkwell::llvm_sys::prelude::LLVMModuleRef;

use crate::{
    diagnostic::{Diagnostic, Error, Severity},
    driver::{
        panics::{contain_panics, silence_panics},
        plan::{self, Plan},
        spirv_of_copy,
        versions::how_to_build_for,
        watcher::Unwatched,
    },
    emit::is_device_triple,
    ir::{Module, foreign_llvm, with_raw_module},
    options::Options,
    session::Session,
};

/// The name under which `opt` runs the whole pipeline.
const PIPELINE_NAME: &str = "xelower";
/// Holds pass parameters for `clang -fpass-plugin`, which has no way to give any.
const OPTIONS_VARIABLE: &str = "XELOWER_OPTIONS";
/// Names a file for xelower's own SPIR-V.
const SPIRV_PARAMETER: &str = "spirv=";

/// LLVM's `PassPluginLibraryInfo`, which the shim fills in: four words, and one more from LLVM 22.
#[repr(C)]
pub struct PluginInfo([*const c_void; if cfg!(since_llvm22) { 5 } else { 4 }]);

#[repr(C)]
struct Hooks {
    owns: unsafe extern "C" fn(*const u8, usize) -> bool,
    run: unsafe extern "C" fn(LLVMModuleRef, *const u8, usize),
}

// SAFETY: each declaration repeats the signature of its definition in `ir/shim/plugin.cpp`.
unsafe extern "C" {
    fn xe_plugin_info(info: *mut PluginInfo, version: *const c_char, hooks: Hooks);
    fn xe_diagnose(module: LLVMModuleRef, text: *const u8, length: usize, error: bool);
}

/// The entry point that LLVM looks up in a plugin.
#[unsafe(no_mangle)]
pub extern "C" fn llvmGetPassPluginInfo() -> PluginInfo {
    refuse_foreign_llvm();
    // The plugin has a standard library of its own, so this leaves a Rust host's hook alone.
    silence_panics();
    let mut info = PluginInfo([std::ptr::null(); _]);
    let version = concat!(env!("CARGO_PKG_VERSION"), "\0");
    // SAFETY: `info` has the size of LLVM's struct, and the version is a static C string.
    unsafe { xe_plugin_info(&mut info, version.as_ptr().cast(), Hooks { owns, run }) };
    info
}

/// Exits if the host runs another LLVM. Even returning to it is unsafe, since the size of [`PluginInfo`] differs.
fn refuse_foreign_llvm() {
    let Some(host) = foreign_llvm() else { return };
    let own = env!("XELOWER_LLVM_MAJOR");
    let message = format!("this xelower plugin was built for LLVM {own}, but was loaded into {host}");
    let help = format!("use opt-{own} or clang-{own}, or {}", how_to_build_for(host.strip_prefix("LLVM ")));
    eprintln!("{}", Diagnostic::error(message).help(help));
    std::process::exit(1);
}

/// Splits `name<parameters>`.
fn split(request: &str) -> (&str, &str) {
    request.strip_suffix('>').and_then(|open| open.split_once('<')).unwrap_or((request, ""))
}

/// # Safety
/// `text` points to `length` bytes.
unsafe fn request_text(text: *const u8, length: usize) -> String {
    // SAFETY: the caller vouches for the bytes; C++ may give a null pointer only with no length.
    let bytes = if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(text, length) } };
    String::from_utf8_lossy(bytes).into_owned()
}

/// Claims our passes, and misspellings of them, so that `run` can list the known ones.
unsafe extern "C" fn owns(text: *const u8, length: usize) -> bool {
    // SAFETY: the shim passes the bytes of a `StringRef`.
    let request = unsafe { request_text(text, length) };
    let (name, _) = split(&request);
    name == PIPELINE_NAME || name.starts_with("xe-") || plan::check_name(name).is_ok()
}

unsafe extern "C" fn run(module: LLVMModuleRef, text: *const u8, length: usize) {
    // SAFETY: the shim passes the bytes of a `std::string`.
    let request = unsafe { request_text(text, length) };
    let lower = |module: &inkwell::module::Module<'_>| contain_panics(|| lower(module, &request));
    // SAFETY: the pass manager lends the module to this pass alone.
    let diagnostics = unsafe { with_raw_module(module, lower) }.unwrap_or_else(|error| error.diagnostics);

    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|it| it.severity == Severity::Error);
    // LLVM may exit at the first error that it is given, so they all go in one.
    let errors = errors.into_iter().map(Diagnostic::body).reduce(|all, next| format!("{all}\nerror: {next}"));
    for (text, is_error) in warnings.into_iter().map(|it| (it.body(), false)).chain(errors.map(|text| (text, true))) {
        // SAFETY: the module is still lent to us, and LLVM reads the text during the call only.
        unsafe { xe_diagnose(module, text.as_ptr(), text.len(), is_error) };
    }
}

/// Runs what the host asked for, and gives the diagnostics.
fn lower(host_module: &inkwell::module::Module<'_>, request: &str) -> Result<Vec<Diagnostic>, Error> {
    let (module, (name, parameters)) = (Module::from_inkwell(host_module), split(request));
    let parameters = match name {
        // The end of clang's pipeline. The module is one unit of a program that is linked later.
        "" if !is_device_triple(&module.triple()) => return Ok(Vec::new()),
        "" => format!("export=*;import=*;{}", std::env::var(OPTIONS_VARIABLE).unwrap_or_default()),
        _ => parameters.to_owned(),
    };
    let (outputs, parameters): (Vec<_>, Vec<_>) =
        parameters.split(';').partition(|it| it.trim().starts_with(SPIRV_PARAMETER));
    let options: Options = parameters.join(";").parse().map_err(Diagnostic::error)?;
    let plan =
        if matches!(name, "" | PIPELINE_NAME) { Plan::whole_pipeline() } else { Plan::named(&[name], &options)? };
    if let Some(output) = outputs.last() {
        write_spirv(host_module, &plan, &options, &output.trim()[SPIRV_PARAMETER.len()..])?;
    }
    let mut session = Session::new(&options);
    plan.run(module, &mut session, &Unwatched)?;
    session.atomics.iter().for_each(|atomic| eprintln!("{atomic}"));
    Ok(session.diagnostics)
}

/// Writes what the command would. That takes a copy, since the host's module goes on to LLVM's back end.
fn write_spirv(module: &inkwell::module::Module<'_>, plan: &Plan, options: &Options, path: &str) -> Result<(), Error> {
    let written = spirv_of_copy(module, plan, options)?;
    std::fs::write(path, written.bytes).map_err(|cause| {
        Diagnostic::error(format!("cannot write `{path}`: {cause}"))
            .help("name a file in a directory that exists")
            .into()
    })
}
