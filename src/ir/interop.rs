//! Conversions between this layer's handles and inkwell's, for the public interface.

use std::mem::ManuallyDrop;

use inkwell::{
    llvm_sys::prelude::LLVMModuleRef,
    module::Module as InkwellModule,
    values::{AnyValue, FunctionValue, InstructionValue},
};

use super::{Function, Module, Value};

impl<'ir> Module<'ir> {
    pub fn from_inkwell(module: &InkwellModule<'ir>) -> Self {
        Self::new(module.as_mut_ptr())
    }
}

/// Lends a module that someone else owns as an inkwell module.
///
/// # Safety
/// `raw` is a live module, and nothing else uses it or its context during the call.
pub unsafe fn with_raw_module<T>(raw: LLVMModuleRef, action: impl FnOnce(&InkwellModule<'_>) -> T) -> T {
    // SAFETY: the caller vouches for the module, and `ManuallyDrop` leaves it to its owner.
    action(&ManuallyDrop::new(unsafe { InkwellModule::new(raw) }))
}

impl<'ir> Value<'ir> {
    pub fn from_inkwell(value: &impl AnyValue<'ir>) -> Self {
        Self::new(value.as_value_ref())
    }

    pub fn to_inkwell_instruction(self) -> InstructionValue<'ir> {
        assert!(self.is_instruction());
        // SAFETY: the value is a live instruction.
        unsafe { InstructionValue::new(self.raw()) }
    }
}

impl<'ir> Function<'ir> {
    pub fn to_inkwell(self) -> FunctionValue<'ir> {
        // SAFETY: the value is a live function.
        unsafe { FunctionValue::new(self.raw()) }.expect("a function")
    }
}

/// Describes the LLVM that the process has loaded, unless it is the one that xelower calls.
#[cfg(feature = "plugin")]
pub fn foreign_llvm() -> Option<String> {
    // SAFETY: this repeats the signature of its definition in `shim/plugin.cpp`.
    unsafe extern "C" {
        safe fn xe_foreign_llvm() -> *const std::ffi::c_char;
    }
    let host = xe_foreign_llvm();
    // SAFETY: the shim gives null or a C string that this thread keeps.
    (!host.is_null()).then(|| unsafe { std::ffi::CStr::from_ptr(host) }.to_string_lossy().into_owned())
}
