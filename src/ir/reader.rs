//! Reading, linking and writing modules. Bitcode is read lazily: its function bodies are loaded on request.

use std::{
    ffi::{CStr, c_char, c_int, c_uint, c_void},
    ptr::null_mut,
};

use inkwell::{
    context::Context,
    llvm_sys::{
        LLVMLinkage, bit_writer::LLVMWriteBitcodeToMemoryBuffer, comdat::LLVMGetComdat, core::*,
        linker::LLVMLinkModules2, prelude::*,
    },
    module::Module as OwnedModule,
};

use super::{Function, Module, Value, take_message};

// SAFETY: each declaration repeats the signature of its definition in `shim/reader.cpp`.
unsafe extern "C" {
    fn xe_read(
        context: LLVMContextRef,
        bytes: *const u8,
        length: usize,
        module: *mut LLVMModuleRef,
        line: *mut c_int,
        column: *mut c_int,
    ) -> *mut c_char;
    fn xe_scan_constants(
        bytes: *const u8,
        length: usize,
        writer: *const c_char,
        context: *mut c_void,
        on_record: extern "C" fn(*mut c_void, bool, c_uint, *const u64, usize),
    );
    fn xe_load_body(function: LLVMValueRef) -> *mut c_char;
    fn xe_stub_unloaded_bodies(module: LLVMModuleRef);
    fn xe_finish_loading(module: LLVMModuleRef) -> *mut c_char;
    fn xe_drop_bad_debug_info(module: LLVMModuleRef, dropped: *mut bool) -> *mut c_char;
    fn xe_nests_deeper_than(module: LLVMModuleRef, limit: c_uint) -> bool;
}

/// Why LLVM's reader refused its input.
pub struct ReadError {
    pub message: String,
    /// The line and column, from 1, if the input is text.
    pub position: Option<(usize, usize)>,
}

/// The major, minor and patch version of the LLVM in this process.
pub fn llvm_version() -> [u32; 3] {
    let [mut major, mut minor, mut patch] = [0; 3];
    ffi!(LLVMGetVersion(&mut major, &mut minor, &mut patch));
    [major, minor, patch]
}

/// Parses text or bitcode. Its bodies have to be loaded or stubbed before it is verified.
pub fn read_lazily<'ir>(context: &'ir Context, bytes: &[u8]) -> Result<OwnedModule<'ir>, ReadError> {
    let (mut module, mut line, mut column) = (null_mut(), 0, 0);
    let failure = ffi!(xe_read(context.raw(), bytes.as_ptr(), bytes.len(), &mut module, &mut line, &mut column));
    let position = (line > 0).then_some((line as usize, column as usize));
    outcome(failure).map_err(|message| ReadError { message, position })?;
    // SAFETY: the module is new, lives in `context`, and has no other owner.
    Ok(unsafe { OwnedModule::new(module) })
}

/// A record of bitcode that defines a type or a constant.
pub struct Record {
    pub is_type: bool,
    pub code: u32,
    pub fields: Vec<u64>,
}

/// Those records, in order, if `bytes` are bitcode whose writer's name starts so.
pub fn records_of_constants(bytes: &[u8], writer: &CStr) -> Vec<Record> {
    extern "C" fn push(list: *mut c_void, is_type: bool, code: c_uint, fields: *const u64, count: usize) {
        // SAFETY: the shim passes on the address of `records`, which nothing else uses until it returns, and the
        // start and length of a vector of its own, whose start is never null.
        let (list, fields) = unsafe { (&mut *list.cast::<Vec<Record>>(), std::slice::from_raw_parts(fields, count)) };
        list.push(Record { is_type, code, fields: fields.to_vec() });
    }
    let mut records = Vec::new();
    ffi!(xe_scan_constants(bytes.as_ptr(), bytes.len(), writer.as_ptr(), (&raw mut records).cast(), push));
    records
}

fn outcome(failure: *mut c_char) -> Result<(), String> {
    if failure.is_null() { Ok(()) } else { Err(take_message(failure)) }
}

impl Function<'_> {
    /// Loads the body, if it is still in the bitcode.
    pub fn load_body(self) -> Result<(), String> {
        outcome(ffi!(xe_load_body(self.raw())))
    }
}

impl<'ir> Module<'ir> {
    /// Gives each function whose body is not loaded yet a body of one `unreachable`.
    pub fn stub_unloaded_bodies(self) {
        ffi!(xe_stub_unloaded_bodies(self.raw()));
    }

    /// Drops debug info that is broken or of another version, and says whether there was such.
    /// `Err` holds what else is wrong with a module that has debug info.
    pub fn drop_bad_debug_info(self) -> Result<bool, String> {
        let mut dropped = false;
        outcome(ffi!(xe_drop_bad_debug_info(self.raw(), &mut dropped))).map(|()| dropped)
    }

    /// Upgrades what an older LLVM wrote. LLVM aborts here unless `drop_bad_debug_info` has accepted the module.
    pub fn finish_loading(self) -> Result<(), String> {
        outcome(ffi!(xe_finish_loading(self.raw())))
    }

    /// Whether a type or a constant has more levels than this.
    pub fn nests_deeper_than(self, limit: u32) -> bool {
        ffi!(xe_nests_deeper_than(self.raw(), limit))
    }

    /// Moves `other` into this module. Every handle into either is stale afterwards.
    pub fn link(self, other: OwnedModule<'ir>) -> Result<(), String> {
        // The linker frees its source, whether or not it succeeds.
        let other = std::mem::ManuallyDrop::new(other);
        let failed = self.context().catching_errors(|| ffi!(LLVMLinkModules2(self.raw(), other.as_mut_ptr())))?;
        if failed == 0 { Ok(()) } else { Err("the linker gave no reason".into()) }
    }

    /// The module as bitcode.
    pub fn to_bitcode(self) -> Vec<u8> {
        let buffer = ffi!(LLVMWriteBitcodeToMemoryBuffer(self.raw()));
        let (start, length) = (ffi!(LLVMGetBufferStart(buffer)), ffi!(LLVMGetBufferSize(buffer)));
        // SAFETY: the buffer holds that many bytes until it is freed below.
        let bytes = unsafe { std::slice::from_raw_parts(start.cast::<u8>(), length) }.to_vec();
        ffi!(LLVMDisposeMemoryBuffer(buffer));
        bytes
    }
}

impl Value<'_> {
    /// Whether this symbol is a definition that no other module may repeat.
    pub fn is_strong_definition(self) -> bool {
        assert!(self.is_global_symbol());
        let is_external = ffi!(LLVMGetLinkage(self.raw())) == LLVMLinkage::LLVMExternalLinkage;
        let in_comdat =
            ffi!(LLVMIsAGlobalObject(self.raw())) == self.raw() && !ffi!(LLVMGetComdat(self.raw())).is_null();
        is_external && !in_comdat && !self.is_declaration() && !self.name().is_empty()
    }
}
