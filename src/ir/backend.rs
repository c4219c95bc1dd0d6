//! Running LLVM's SPIR-V back end, and catching what LLVM would print or exit on.

use std::{
    ffi::{c_char, c_void},
    sync::{Mutex, Once, PoisonError},
};

use inkwell::{
    OptimizationLevel,
    llvm_sys::{LLVMDiagnosticSeverity, core::*, prelude::*, target_machine::LLVMTargetMachineRef},
    targets::{CodeModel, RelocMode, Target},
};

use super::{Context, Module, c_string, take_message};

// SAFETY: each declaration repeats the signature of its definition in `shim/backend.cpp`.
unsafe extern "C" {
    fn xe_initialize_spirv();
    fn xe_emit_spirv(machine: LLVMTargetMachineRef, module: LLVMModuleRef) -> LLVMMemoryBufferRef;
    fn xe_set_llvm_option(name: *const c_char, value: *const c_char) -> bool;
}

/// Sets one of LLVM's process-wide options; an empty value restores its default. False if LLVM refuses.
pub(super) fn set_llvm_option(name: &str, value: &str) -> bool {
    ffi!(xe_set_llvm_option(c_string(name).as_ptr(), c_string(value).as_ptr()))
}

/// Compiles a module for its own triple, with these extensions allowed. The back end rewrites the module.
pub fn compile_to_spirv(module: &inkwell::module::Module<'_>, extensions: &[String]) -> Result<Vec<u8>, String> {
    static INITIALIZED: Once = Once::new();
    /// The back end keeps its extensions, and its analysis of the module, in static variables.
    static BACK_END: Mutex<()> = Mutex::new(());

    INITIALIZED.call_once(|| ffi!(xe_initialize_spirv()));
    let _alone = BACK_END.lock().unwrap_or_else(PoisonError::into_inner);
    let triple = module.get_triple();
    let target = Target::from_triple(&triple).map_err(|_| "this LLVM has no SPIR-V back end; use LLVM 22")?;
    let allowed: Vec<_> = extensions.iter().map(|name| format!("+{name}")).collect();
    if !set_llvm_option("spirv-ext", &allowed.join(",")) {
        return Err(format!("it does not know one of the extensions {}", extensions.join(", ")));
    }
    // A target machine remembers the types and symbols of the module that it last saw.
    let machine = target
        .create_target_machine(&triple, "", "", OptimizationLevel::None, RelocMode::Default, CodeModel::Default)
        .ok_or("it has no target machine for this triple")?;
    let context = Module::from_inkwell(module).context();
    let emit = || take_buffer(ffi!(xe_emit_spirv(machine.as_mut_ptr(), module.as_mut_ptr())));
    context.catching_errors(emit)?.ok_or("it cannot write an object file".into())
}

/// Copies and frees a buffer that LLVM allocated for the caller, if there is one.
pub(super) fn take_buffer(buffer: LLVMMemoryBufferRef) -> Option<Vec<u8>> {
    if buffer.is_null() {
        return None;
    }
    let (start, length) = (ffi!(LLVMGetBufferStart(buffer)), ffi!(LLVMGetBufferSize(buffer)));
    // SAFETY: the buffer holds that many bytes until it is freed below.
    let bytes = unsafe { std::slice::from_raw_parts(start.cast::<u8>(), length) }.to_vec();
    ffi!(LLVMDisposeMemoryBuffer(buffer));
    Some(bytes)
}

impl Context<'_> {
    /// Gives the errors that LLVM reports during `action`, on which it would otherwise exit. Warnings are dropped.
    pub(super) fn catching_errors<T>(self, action: impl FnOnce() -> T) -> Result<T, String> {
        extern "C" fn collect(diagnostic: LLVMDiagnosticInfoRef, errors: *mut c_void) {
            if ffi!(LLVMGetDiagInfoSeverity(diagnostic)) == LLVMDiagnosticSeverity::LLVMDSError {
                let text = take_message(ffi!(LLVMGetDiagInfoDescription(diagnostic)));
                // SAFETY: this is the vector below, which nothing else touches while the handler is installed.
                unsafe { &mut *errors.cast::<Vec<String>>() }.push(text.trim().to_owned());
            }
        }

        let mut errors = Vec::<String>::new();
        let handler = ffi!(LLVMContextGetDiagnosticHandler(self.raw()));
        let handler_data = ffi!(LLVMContextGetDiagnosticContext(self.raw()));
        ffi!(LLVMContextSetDiagnosticHandler(self.raw(), Some(collect), (&raw mut errors).cast()));
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(action));
        ffi!(LLVMContextSetDiagnosticHandler(self.raw(), handler, handler_data));
        let result = result.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        errors.dedup();
        if errors.is_empty() { Ok(result) } else { Err(errors.join("; ")) }
    }
}
