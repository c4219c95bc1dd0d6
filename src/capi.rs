//! The C API. `include/xelower.h` is generated from this file, comments included.
#![allow(unsafe_code, non_camel_case_types)]

use std::{
    ffi::{CStr, CString, c_char, c_int, c_uint},
    sync::{
        Once,
        atomic::{AtomicPtr, Ordering},
    },
};

use inkwell::{llvm_sys::prelude::LLVMModuleRef, module::Module};
use serde_json::json;

use crate::{
    diagnostic::{Diagnostic, Error, Place},
    driver::{
        Compiled, Format, Input, Job, on_large_stack,
        panics::{contain_panics, silence_panics},
        plan::Plan,
        spirv_of_copy,
        versions::how_to_build_for,
        watcher::Unwatched,
    },
    ir,
    options::Options,
};

/// LLVM bitcode.
pub const XELOWER_BITCODE: c_int = 0;
/// LLVM IR as text.
pub const XELOWER_TEXT: c_int = 1;
/// SPIR-V, for `clCreateProgramWithIL` or `zeModuleCreate`.
pub const XELOWER_SPIRV: c_int = 2;
/// A binary for the device, made by `ocloc`.
pub const XELOWER_GPU_BINARY: c_int = 3;

/// One module, as LLVM bitcode or text.
#[repr(C)]
pub struct xelower_input {
    /// What messages call it. May be NULL.
    pub name: *const c_char,
    /// Text need not end in a zero byte, and `length` must not count one.
    pub bytes: *const u8,
    pub length: usize,
}

/// What a call gave. Pointers into it are valid until `xelower_free`.
pub struct xelower_result {
    output: Vec<u8>,
    /// `None` after an error.
    report: Option<CString>,
    diagnostics: CString,
}

/// Reads and links `count` inputs, lowers them, and writes them in `format`.
///
/// `options` are the plugin's pass parameters, such as "device=bmg;kernel=k_*", or NULL. The result is never NULL.
///
/// # Safety
/// `inputs` has `count` elements, and each pointer is NULL or points to what its type and length say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn xelower_compile(
    inputs: *const xelower_input,
    count: usize,
    options: *const c_char,
    format: c_int,
) -> *mut xelower_result {
    answer(|| {
        let format = match format {
            XELOWER_BITCODE => Format::Bitcode,
            XELOWER_TEXT => Format::Text,
            XELOWER_SPIRV => Format::Spirv,
            XELOWER_GPU_BINARY => Format::GpuBinary,
            _ => return Err(misuse(&format!("{format} is no format"))),
        };
        // SAFETY: the caller vouches for each pointer.
        let (options, inputs) = unsafe { (parse(options)?, read_inputs(inputs, count)?) };
        let inputs: Vec<_> = inputs.iter().map(|(name, bytes)| Input::new(name, bytes)).collect();
        Job::unwatched(&inputs, &Plan::whole_pipeline(), &options, format).run()
    })
}

/// Lowers a module in place. That frees and replaces its functions and variables, so look them up again by name.
/// After an error the module is of no further use. The result has no output.
///
/// # Safety
/// `module` is from the same shared libLLVM that xelower uses, and no other thread uses its context meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn xelower_lower(module: LLVMModuleRef, options: *const c_char) -> *mut xelower_result {
    let lower = |module: &Module<'_>, options: &Options| {
        let report = Plan::whole_pipeline().lower(ir::Module::from_inkwell(module), options, &Unwatched)?;
        Ok(Compiled { bytes: Vec::new(), report })
    };
    // SAFETY: the caller vouches for both.
    answer(|| unsafe { on_module(module, options, lower) })
}

/// Lowers a copy of a module, and writes that as SPIR-V. The module stays as it is.
///
/// # Safety
/// As for `xelower_lower`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn xelower_compile_module(module: LLVMModuleRef, options: *const c_char) -> *mut xelower_result {
    // SAFETY: the caller vouches for both.
    answer(|| unsafe {
        on_module(module, options, |module, options| spirv_of_copy(module, &Plan::whole_pipeline(), options))
    })
}

/// Whether there was no error. There may have been warnings.
#[unsafe(no_mangle)]
pub extern "C" fn xelower_succeeded(result: &xelower_result) -> bool {
    result.report.is_some()
}

/// The output. Its length is 0 after an error.
#[unsafe(no_mangle)]
pub extern "C" fn xelower_output(result: &xelower_result, length: &mut std::mem::MaybeUninit<usize>) -> *const u8 {
    length.write(result.output.len());
    result.output.as_ptr()
}

/// The report as JSON, as `--report` writes it. NULL after an error.
#[unsafe(no_mangle)]
pub extern "C" fn xelower_report(result: &xelower_result) -> *const c_char {
    result.report.as_deref().map_or(std::ptr::null(), CStr::as_ptr)
}

/// The errors and warnings as a JSON array. Each has `severity`, `message`, `place`, `call_chain` and `help`, and as
/// `rendered` the text that the command would print.
#[unsafe(no_mangle)]
pub extern "C" fn xelower_diagnostics(result: &xelower_result) -> *const c_char {
    result.diagnostics.as_ptr()
}

/// Frees a result. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn xelower_free(result: Option<Box<xelower_result>>) {
    drop(result);
}

/// xelower's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn xelower_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The major version of the LLVM that xelower uses.
#[unsafe(no_mangle)]
pub extern "C" fn xelower_llvm_version() -> c_uint {
    ir::llvm_version()[0]
}

fn answer(work: impl FnOnce() -> Result<Compiled, Error>) -> *mut xelower_result {
    // The library has a standard library of its own, so this leaves a Rust host's hook alone.
    static SILENCE: Once = Once::new();
    SILENCE.call_once(silence_panics);
    let (output, report, diagnostics) = match contain_panics(work) {
        Ok(Compiled { bytes, report }) => (bytes, Some(json_text(&report)), report.warnings),
        Err(error) => (Vec::new(), None, error.diagnostics),
    };
    let diagnostics = json_text(&Vec::from_iter(diagnostics.iter().map(as_json)));
    Box::into_raw(Box::new(xelower_result { output, report, diagnostics }))
}

fn json_text(value: &impl serde::Serialize) -> CString {
    CString::new(serde_json::to_vec(value).expect("only text and numbers")).expect("JSON escapes zero bytes")
}

fn as_json(diagnostic: &Diagnostic) -> serde_json::Value {
    let place = |Place { symbol, is_kernel, source, instruction }: &Place| json!({ "symbol": symbol, "is_kernel": is_kernel, "source": source, "instruction": instruction });
    json!({
        "severity": diagnostic.severity.to_string(),
        "message": diagnostic.message,
        "place": diagnostic.place.as_ref().map(place),
        "call_chain": Vec::from_iter(diagnostic.call_chain.iter().map(place)),
        "help": diagnostic.help,
        "rendered": diagnostic.to_string(),
    })
}

fn misuse(message: &str) -> Error {
    Diagnostic::error(message).help("see xelower.h").into()
}

/// # Safety
/// `text` is null or a C string.
unsafe fn parse(text: *const c_char) -> Result<Options, Error> {
    // SAFETY: the caller vouches for it.
    let text = if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } };
    let text = text.to_str().map_err(|_| misuse("the options are not UTF-8"))?;
    Ok(text.parse().map_err(Diagnostic::error)?)
}

/// # Safety
/// As for [`xelower_compile`], for as long as `'a`.
unsafe fn read_inputs<'a>(inputs: *const xelower_input, count: usize) -> Result<Vec<(String, &'a [u8])>, Error> {
    let read = |input: &xelower_input| {
        // SAFETY: the caller vouches for the name and the bytes.
        unsafe {
            let name = if input.name.is_null() { c"input" } else { CStr::from_ptr(input.name) };
            Ok((name.to_string_lossy().into_owned(), slice(input.bytes, input.length)?))
        }
    };
    // SAFETY: the caller vouches for the array.
    unsafe { slice(inputs, count) }?.iter().map(read).collect()
}

/// # Safety
/// `start` is null, or points to `length` elements that stay for `'a`.
unsafe fn slice<'a, T>(start: *const T, length: usize) -> Result<&'a [T], Error> {
    match (start.is_null(), length) {
        (_, 0) => Ok(&[]),
        (true, _) => Err(misuse("an input is NULL, but has a length")),
        // SAFETY: the caller vouches for it.
        (false, _) => Ok(unsafe { std::slice::from_raw_parts(start, length) }),
    }
}

/// # Safety
/// As for [`xelower_lower`].
unsafe fn on_module(
    module: LLVMModuleRef,
    options: *const c_char,
    work: impl Fn(&Module<'_>, &Options) -> Result<Compiled, Error> + Sync,
) -> Result<Compiled, Error> {
    if module.is_null() {
        return Err(misuse("the module is NULL"));
    }
    if let Some(host) = ir::foreign_llvm() {
        let message = format!("xelower was built for LLVM {}, but the module is from {host}", xelower_llvm_version());
        let help =
            format!("give its bitcode to `xelower_compile`, or {}", how_to_build_for(host.strip_prefix("LLVM ")));
        return Err(Diagnostic::error(message).help(help).into());
    }
    // SAFETY: the caller vouches for the text.
    let (options, module) = (unsafe { parse(options) }?, AtomicPtr::new(module));
    // SAFETY: the caller lends the module, and its thread waits while the other one works on it.
    on_large_stack(|| unsafe { ir::with_raw_module(module.load(Ordering::Relaxed), |module| work(module, &options)) })
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    const PREAMBLE: &str = "\
/* xelower's C API: LLVM IR in, a kernel for an Intel GPU out. Generated from src/capi.rs.
 *
 * Any number of threads may call it at once. No call exits the process or unwinds, but LLVM's reader can crash on
 * damaged bitcode. */";

    #[test]
    fn the_header_and_its_manual_are_up_to_date() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut config = cbindgen::Config::default();
        (config.cpp_compat, config.usize_is_size_t) = (true, true);
        let bindings = cbindgen::Builder::new()
            .with_config(config)
            .with_language(cbindgen::Language::C)
            .with_header(PREAMBLE)
            .with_include_guard("XELOWER_H")
            .with_after_include("\n/* As in llvm-c/Types.h. */\ntypedef struct LLVMOpaqueModule *LLVMModuleRef;")
            .with_src(root.join("src/capi.rs"))
            .generate()
            .unwrap();
        let (mut text, header) = (Vec::new(), root.join("include/xelower.h"));
        bindings.write(&mut text);
        if std::env::var_os("XELOWER_WRITE_DOCS").is_some() {
            fs::write(&header, &text).unwrap();
        }
        assert!(fs::read(header).unwrap() == text, "run `XELOWER_WRITE_DOCS=1 cargo test --lib manual`");
    }
}
