// LLVM's SPIR-V back end, which the C API can only start along with every other target.

#include "llvm/Config/llvm-config.h"

extern "C" {

#if LLVM_VERSION_MAJOR >= 22
void LLVMInitializeSPIRVTargetInfo();
void LLVMInitializeSPIRVTarget();
void LLVMInitializeSPIRVTargetMC();
void LLVMInitializeSPIRVAsmPrinter();
#endif

void xe_initialize_spirv() {
#if LLVM_VERSION_MAJOR >= 22
  LLVMInitializeSPIRVTargetInfo();
  LLVMInitializeSPIRVTarget();
  LLVMInitializeSPIRVTargetMC();
  LLVMInitializeSPIRVAsmPrinter();
#endif
}

} // extern "C"
