// LLVM's passes and analyses on one function at a time, set up for a GPU. The C API can only set them up for a target
// machine, and with none they take the device for a CPU with a C library.

#include "llvm-c/Core.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfoImpl.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"

using namespace llvm;

namespace {

// `Unrolling` in optimiser.rs.
struct Unrolling {
  unsigned plain, overSlots;
};

// Whether an address in a stack slot depends only on counters and constant tables.
bool isCounted(Value *address, const AllocaInst *slot, ScalarEvolution &evolution) {
  return !SCEVExprContains(evolution.getSCEV(address), [&](const SCEV *part) {
    auto *unknown = dyn_cast<SCEVUnknown>(part);
    auto *load = unknown ? dyn_cast<LoadInst>(unknown->getValue()) : nullptr;
    auto *table = load ? dyn_cast<GlobalVariable>(getUnderlyingObject(load->getPointerOperand())) : nullptr;
    return unknown && unknown->getValue() != slot && !(table && table->isConstant());
  });
}

// Whether unrolling can leave only constant places in a slot, which then becomes values.
bool canBeFreed(AllocaInst *slot, ScalarEvolution &evolution) {
  const size_t mostAddresses = 1000;
  SmallSetVector<Value *, 16> addresses;
  addresses.insert(slot);
  for (size_t next = 0; next < addresses.size(); ++next) {
    if (next > mostAddresses || !isCounted(addresses[next], slot, evolution))
      return false;
    for (User *user : addresses[next]->users()) {
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user))
        addresses.insert(user);
      else if (isa<CallBase>(user) && !isa<IntrinsicInst>(user))
        return false;
    }
  }
  return true;
}

// Not counting those that end the work-item.
bool hasOneExit(const Loop &loop) {
  SmallVector<BasicBlock *> exits;
  loop.getExitBlocks(exits);
  return count_if(exits, [](BasicBlock *exit) { return !isa<UnreachableInst>(exit->getTerminator()); }) == 1;
}

// The methods are virtual only from LLVM 21 on, so none says `override`.
struct GpuCosts : TargetTransformInfoImplCRTPBase<GpuCosts> {
  bool isConvergent;
  Unrolling unrolling;

  GpuCosts(const Function &function, Unrolling unrolling)
      : TargetTransformInfoImplCRTPBase(function.getParent()->getDataLayout()), isConvergent(function.isConvergent()),
        unrolling(unrolling) {}

  // This turns off jump threading. Where lanes do nothing together, it cannot matter where they meet again.
  bool hasBranchDivergence(const Function * = nullptr) const { return isConvergent; }

  void getUnrollingPreferences(Loop *loop, ScalarEvolution &evolution,
                               TargetTransformInfo::UnrollingPreferences &preferences,
                               OptimizationRemarkEmitter *) const {
    bool staysRolled = false;
    SmallSetVector<AllocaInst *, 4> slots;
    for (BasicBlock *block : loop->blocks())
      for (Instruction &instruction : *block) {
        auto *call = dyn_cast<CallBase>(&instruction);
        Function *callee = call ? call->getCalledFunction() : nullptr;
        staysRolled |= call && (call->isConvergent() || !callee || !callee->isDeclaration());
        Value *address = getLoadStorePointerOperand(&instruction);
        if (!address || loop->isLoopInvariant(address))
          continue;
        auto *base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(evolution.getSCEV(address)));
        if (auto *slot = base ? dyn_cast<AllocaInst>(base->getValue()) : nullptr)
          slots.insert(slot);
      }
    bool freesSlot = any_of(slots, [&](AllocaInst *slot) { return canBeFreed(slot, evolution); });
    preferences.Threshold = staysRolled ? 0 : freesSlot && hasOneExit(*loop) ? unrolling.overSlots : unrolling.plain;
  }
};

// Private, local and global memory are apart. Constant memory is part of global memory.
struct SpacesApart : AnalysisInfoMixin<SpacesApart> {
  static AnalysisKey Key;

  struct Result : AAResultBase {
    Result() {}
    AliasResult alias(const MemoryLocation &one, const MemoryLocation &other, AAQueryInfo &, const Instruction *) {
      const unsigned global = 1, constant = 2, generic = 4;
      auto memoryOf = [&](const MemoryLocation &location) {
        unsigned space = location.Ptr->getType()->getPointerAddressSpace();
        return space == constant ? global : space;
      };
      bool areApart = memoryOf(one) != memoryOf(other) && std::max(memoryOf(one), memoryOf(other)) < generic;
      return areApart ? AliasResult::NoAlias : AliasResult::MayAlias;
    }
    bool invalidate(Function &, const PreservedAnalyses &, FunctionAnalysisManager::Invalidator &) { return false; }
  };

  Result run(Function &, FunctionAnalysisManager &) { return {}; }
};
AnalysisKey SpacesApart::Key;

struct Optimiser {
  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager groups;
  ModuleAnalysisManager modules;
  StringMap<FunctionPassManager> pipelines;
};

const char PLACEHOLDER_PRODUCER[] = "xelower";
const char VERSION_FLAG[] = "Debug Info Version";

DICompileUnit *placeholderUnit(Module &module) {
  if (NamedMDNode *units = module.getNamedMetadata("llvm.dbg.cu"))
    for (MDNode *node : units->operands())
      if (auto *unit = dyn_cast<DICompileUnit>(node); unit && unit->getProducer() == PLACEHOLDER_PRODUCER)
        return unit;
  return nullptr;
}

} // namespace

extern "C" {

Optimiser *xe_optimiser_new(Unrolling unrolling, bool spacesAreApart) {
  auto *optimiser = new Optimiser;
  auto &[builder, loops, functions, groups, modules, pipelines] = *optimiser;
  // The first to be registered counts, so these come before LLVM's defaults.
  functions.registerPass([=] {
    return TargetIRAnalysis([=](const Function &function) {
#if LLVM_VERSION_MAJOR >= 21
      return TargetTransformInfo(std::make_unique<GpuCosts>(function, unrolling));
#else
      return TargetTransformInfo(GpuCosts(function, unrolling));
#endif
    });
  });
  functions.registerPass([] {
    TargetLibraryInfoImpl library{Triple("spirv64-unknown-unknown")};
    library.disableAllFunctions();
    return TargetLibraryAnalysis(library);
  });
  functions.registerPass([] { return SpacesApart(); });
  // Types are left out: SPIR-V has no aliasing by type, so kernels that break its rules work on the device.
  functions.registerPass([=] {
    AAManager aliases;
    if (spacesAreApart)
      aliases.registerFunctionAnalysis<SpacesApart>();
    aliases.registerFunctionAnalysis<BasicAA>();
    aliases.registerFunctionAnalysis<ScopedNoAliasAA>();
    return aliases;
  });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(groups);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, groups, modules);
  builder.registerPipelineParsingCallback(
      [](StringRef name, LoopPassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (name != "indvars-without-widening")
          return false;
        passes.addPass(IndVarSimplifyPass(false));
        return true;
      });
  return optimiser;
}

void xe_optimiser_free(Optimiser *optimiser) { delete optimiser; }

void xe_optimiser_forget(Optimiser *optimiser, LLVMValueRef function) {
  optimiser->functions.clear(*unwrap<Function>(function), "");
}

// False if the pipeline does not parse.
bool xe_optimiser_run(Optimiser *optimiser, LLVMValueRef function, const char *pipeline) {
  auto [entry, isNew] = optimiser->pipelines.try_emplace(pipeline);
  if (isNew && errorToBool(optimiser->builder.parsePassPipeline(entry->second, pipeline)))
    return false;
  entry->second.run(*unwrap<Function>(function), optimiser->functions);
  xe_optimiser_forget(optimiser, function);
  return true;
}

void xe_range_over_loops(Optimiser *optimiser, LLVMValueRef integer, int64_t *least, int64_t *most) {
  Function &function = *unwrap<Instruction>(integer)->getFunction();
  auto &evolution = optimiser->functions.getResult<ScalarEvolutionAnalysis>(function);
  ConstantRange range = evolution.getSignedRange(evolution.getSCEV(unwrap(integer)));
  if (range.isEmptySet())
    range = ConstantRange::getFull(range.getBitWidth());
  *least = range.getSignedMin().getSExtValue();
  *most = range.getSignedMax().getSExtValue();
}

bool xe_counts_up_to(Optimiser *optimiser, LLVMValueRef counter, LLVMValueRef end, LLVMBasicBlockRef header) {
  auto &evolution = optimiser->functions.getResult<ScalarEvolutionAnalysis>(*unwrap(header)->getParent());
  auto *steps = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(unwrap(counter)));
  if (!steps || steps->getLoop()->getHeader() != unwrap(header) || !steps->isAffine())
    return false;
  const Loop *loop = steps->getLoop();
  const SCEV *first = steps->getStart(), *last = evolution.getSCEV(unwrap(end));
  if (!evolution.isAvailableAtLoopEntry(last, loop) || !evolution.isAvailableAtLoopEntry(first, loop))
    return false;
  // A counter that cannot wrap has to meet its end, if nothing else ends the loop.
  auto runsThrough = [](const BasicBlock *block) { return isGuaranteedToTransferExecutionToSuccessor(block); };
  const SCEV *step = steps->getStepRecurrence(evolution);
  if (steps->hasNoUnsignedWrap() && evolution.isKnownPositive(step) && loop->getExitingBlock() &&
      all_of(loop->blocks(), runsThrough))
    return true;
  if (!step->isOne())
    return false;
  // The guard of a rotated loop is on the value before the first step.
  const SCEV *before = evolution.getMinusSCEV(first, evolution.getOne(first->getType()));
  return evolution.isLoopEntryGuardedByCond(loop, ICmpInst::ICMP_ULE, first, last) ||
         evolution.isLoopEntryGuardedByCond(loop, ICmpInst::ICMP_ULT, before, last);
}

bool xe_is_not_null(Optimiser *optimiser, LLVMValueRef pointer, LLVMValueRef at) {
  Function &function = *unwrap<Instruction>(at)->getFunction();
  const DataLayout &layout = function.getParent()->getDataLayout();
  auto &assumptions = optimiser->functions.getResult<AssumptionAnalysis>(function);
  auto &dominators = optimiser->functions.getResult<DominatorTreeAnalysis>(function);
#if LLVM_VERSION_MAJOR >= 19
  return isKnownNonZero(unwrap(pointer), SimplifyQuery(layout, &dominators, &assumptions, unwrap<Instruction>(at)));
#else
  return isKnownNonZero(unwrap(pointer), layout, 0, &assumptions, unwrap<Instruction>(at), &dominators);
#endif
}

void xe_forbid_wrap(LLVMValueRef instruction) {
  if (auto *gep = dyn_cast<GetElementPtrInst>(unwrap(instruction)))
    return gep->setIsInBounds(true);
  unwrap<Instruction>(instruction)->setHasNoUnsignedWrap(true);
  unwrap<Instruction>(instruction)->setHasNoSignedWrap(true);
}

unsigned xe_trailing_zeros(LLVMValueRef integer, LLVMModuleRef module) {
  return computeKnownBits(unwrap(integer), unwrap(module)->getDataLayout()).countMinTrailingZeros();
}

bool xe_is_speculatable(LLVMValueRef instruction) {
  return isSafeToSpeculativelyExecute(unwrap<Instruction>(instruction));
}

bool xe_has_effects(LLVMValueRef instruction) { return unwrap<Instruction>(instruction)->mayHaveSideEffects(); }

bool xe_can_be_inlined(LLVMValueRef function) { return isInlineViable(*unwrap<Function>(function)).isSuccess(); }

void xe_add_placeholder_positions(LLVMModuleRef handle) {
  Module &module = *unwrap(handle);
  DICompileUnit *unit = placeholderUnit(module);
  DIBuilder builder(module, true, unit);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    if (!function.getSubprogram()) {
      // Compile units need a file's name, and functions do not.
      if (!unit)
        unit = builder.createCompileUnit(dwarf::DW_LANG_C99, builder.createFile("none", ""), PLACEHOLDER_PRODUCER, true,
                                         "", 0, "", DICompileUnit::LineTablesOnly);
      stripDebugInfo(function);
      DISubroutineType *type = builder.createSubroutineType(builder.getOrCreateTypeArray({}));
      function.setSubprogram(builder.createFunction(nullptr, function.getName(), "", nullptr, 0, type, 0,
                                                    DINode::FlagZero, DISubprogram::SPFlagDefinition));
    }
    DILocation *nowhere = DILocation::get(module.getContext(), 0, 0, function.getSubprogram());
    for (Instruction &instruction : instructions(function))
      if (!instruction.getDebugLoc())
        instruction.setDebugLoc(nowhere);
  }
  if (!unit)
    return;
  builder.finalize();
  if (!module.getModuleFlag(VERSION_FLAG))
    module.addModuleFlag(Module::Warning, VERSION_FLAG, DEBUG_METADATA_VERSION);
}

void xe_drop_placeholder_positions(LLVMModuleRef handle) {
  Module &module = *unwrap(handle);
  if (!placeholderUnit(module) || module.getNamedMetadata("llvm.dbg.cu")->getNumOperands() > 1)
    return;
  StripDebugInfo(module);
  NamedMDNode *list = module.getModuleFlagsMetadata();
  if (!list)
    return;
  SmallVector<MDNode *> flags(list->operands());
  list->clearOperands();
  for (MDNode *flag : flags)
    if (cast<MDString>(flag->getOperand(1))->getString() != VERSION_FLAG)
      list->addOperand(flag);
  if (list->getNumOperands() == 0)
    list->eraseFromParent();
}

} // extern "C"
