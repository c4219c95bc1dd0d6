// Registers xelower with LLVM's pass builder. Every decision is forwarded to src/plugin.rs.

#include "llvm-c/Core.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <cstdio>
#include <dlfcn.h>

using namespace llvm;

namespace {

struct Hooks {
  bool (*owns)(const char *request, size_t length);
  // An empty request stands for the end of the host's own optimisation pipeline.
  void (*run)(LLVMModuleRef module, const char *request, size_t length);
};
Hooks hooks;

struct XelowerPass : PassInfoMixin<XelowerPass> {
  std::string request;
  explicit XelowerPass(StringRef request) : request(request.str()) {}

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    hooks.run(wrap(&module), request.data(), request.size());
    return PreservedAnalyses::none();
  }
  void printPipeline(raw_ostream &out, function_ref<StringRef(StringRef)>) {
    out << (request.empty() ? "xelower" : request);
  }
  static StringRef name() { return "xelower"; }
  static bool isRequired() { return true; }
};

struct Message : DiagnosticInfo {
  StringRef text;
  Message(StringRef text, DiagnosticSeverity severity) : DiagnosticInfo(kind(), severity), text(text) {}
  void print(DiagnosticPrinter &printer) const override { printer << text; }
  static int kind() {
    static const int assigned = getNextAvailablePluginDiagnosticKind();
    return assigned;
  }
};

void registerPasses(PassBuilder &builder) {
  builder.registerPipelineParsingCallback(
      [](StringRef request, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (!hooks.owns(request.data(), request.size()))
          return false;
        passes.addPass(XelowerPass(request));
        return true;
      });
  builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, auto...) { passes.addPass(XelowerPass("")); });
}

} // namespace

extern "C" {

// Describes the host's LLVM, unless it is the one that this plugin calls.
const char *xe_foreign_llvm() {
  // A look-up by name finds the host's symbol, whereas the plugin's own references carry LLVM's version.
  void *hosts = dlsym(RTLD_DEFAULT, "LLVMContextCreate");
  bool shared = !hosts || hosts == reinterpret_cast<void *>(&LLVMContextCreate);
  auto version = reinterpret_cast<decltype(&LLVMGetVersion)>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  unsigned major = LLVM_VERSION_MAJOR;
  if (version)
    version(&major, nullptr, nullptr);
  if (major == LLVM_VERSION_MAJOR)
    return shared ? nullptr : "another LLVM"; // LLVMGetVersion came with LLVM 16, so this may have been our own.
  thread_local char text[32];
  snprintf(text, sizeof text, "LLVM %u", major);
  return text;
}

void xe_plugin_info(PassPluginLibraryInfo *info, const char *version, Hooks given) {
  hooks = given;
  *info = {LLVM_PLUGIN_API_VERSION, "xelower", version, registerPasses};
}

void xe_diagnose(LLVMModuleRef module, const char *text, size_t length, bool error) {
  unwrap(module)->getContext().diagnose(Message(StringRef(text, length), error ? DS_Error : DS_Warning));
}

} // extern "C"
