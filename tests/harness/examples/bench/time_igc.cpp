// `ocloc` with LLVM's pass timers on. IGC uses the same shared LLVM 14 as this program, so the
// switch reaches its passes.

#include <llvm/IR/PassTimingInfo.h>
#include <llvm/Pass.h>
#include <llvm/Support/raw_ostream.h>
#include <ocloc_api.h>

int main(int argc, const char **argv) {
  llvm::TimePassesIsEnabled = true;
  int status = oclocInvoke(argc, argv, 0, nullptr, nullptr, nullptr, 0, nullptr, nullptr, nullptr,
                           nullptr, nullptr, nullptr, nullptr);
  llvm::reportAndResetTimings(&llvm::outs());
  return status;
}
