// LLVM's SPIR-V back end, which the C API can only start along with every other target, and cannot configure.

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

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

// Sets one of LLVM's process-wide options; an empty value restores its default. False if LLVM refuses.
bool xe_set_llvm_option(const char *name, const char *value) {
  cl::Option *option = cl::getRegisteredOptions().lookup(name);
  if (!option)
    return false;
  option->reset();
  return !*value || !option->addOccurrence(0, name, value);
}

} // extern "C"
