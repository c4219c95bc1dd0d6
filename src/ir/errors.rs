//! Catching the errors that LLVM would print and exit on.

use std::ffi::c_void;

use inkwell::llvm_sys::{LLVMDiagnosticSeverity, core::*, prelude::*};

use super::{Context, take_message};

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
