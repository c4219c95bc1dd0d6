// LLVM's SPIR-V back end, which the C API can only start along with every other target, and cannot configure.

#include "llvm-c/Core.h"
#include "llvm-c/TargetMachine.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

#if LLVM_VERSION_MAJOR >= 22
namespace {

// The back end keeps the ids of blocks in a static table, keyed by the address of their MachineFunction, and never
// clears it. A function at a reused address would inherit an earlier module's ids, so no address is given back.
struct PassesThatKeepFunctions : legacy::PassManager {
  void add(Pass *pass) override {
    if (pass->getPassName() == "Free MachineFunction")
      delete pass;
    else
      legacy::PassManager::add(pass);
  }
};

// Frees the code of each function, and leaks its empty shell.
void retireFunctions(MachineModuleInfo &functions, Module &module) {
  for (Function &function : module)
    if (MachineFunction *compiled = functions.getMachineFunction(function))
      compiled->~MachineFunction();
  // The owner that the shells move to is never destroyed. Holding it here keeps leak checkers quiet.
  static auto &retired = *new std::vector<MachineModuleInfo *>;
  retired.push_back(new MachineModuleInfo(std::move(functions)));
}

} // namespace
#endif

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

// Null if this LLVM cannot write SPIR-V. Calls must not overlap.
LLVMMemoryBufferRef xe_emit_spirv(LLVMTargetMachineRef handle, LLVMModuleRef module) {
#if LLVM_VERSION_MAJOR >= 22
  auto *machine = reinterpret_cast<TargetMachine *>(handle);
  unwrap(module)->setDataLayout(machine->createDataLayout());
  SmallString<0> bytes;
  raw_svector_ostream out(bytes);
  PassesThatKeepFunctions passes;
  auto *functions = new MachineModuleInfoWrapperPass(machine); // `passes` comes to own it.
  if (machine->addPassesToEmitFile(passes, out, nullptr, CodeGenFileType::ObjectFile, true, functions))
    return nullptr;
  passes.run(*unwrap(module));
  retireFunctions(functions->getMMI(), *unwrap(module));
  return LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.data(), bytes.size(), "");
#else
  return nullptr;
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
