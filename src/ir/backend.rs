//! Starting LLVM's SPIR-V back end.

// SAFETY: the declaration repeats the signature of its definition in `shim/backend.cpp`.
unsafe extern "C" {
    fn xe_initialize_spirv();
}

/// Registers the SPIR-V target, if this LLVM has one.
pub fn initialize_spirv() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| ffi!(xe_initialize_spirv()));
}
