// What LLVM's C API lacks, or has only in some versions. Each function forwards to LLVM and decides nothing.
// Returned strings are freed with LLVMDisposeMessage.

#include "llvm-c/Core.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"
#if LLVM_VERSION_MAJOR >= 17
#include "llvm/IR/AttributeMask.h"
#endif

#include <array>

using namespace llvm;

namespace {

char *message(StringRef text) { return LLVMCreateMessage(text.str().c_str()); }

AttributeList attributesOf(Value *holder) {
  if (auto *call = dyn_cast<CallBase>(holder))
    return call->getAttributes();
  return cast<Function>(holder)->getAttributes();
}

AttributeSet fitting(AttributeSet attributes, Type *type) {
#if LLVM_VERSION_MAJOR >= 20
  AttributeMask unfit = AttributeFuncs::typeIncompatible(type, attributes);
#else
  AttributeMask unfit = AttributeFuncs::typeIncompatible(type);
#endif
  return attributes.removeAttributes(type->getContext(), unfit);
}

} // namespace

extern "C" {

// Questions that take the C API several calls each, and that passes ask of every instruction

bool xe_opcode(LLVMValueRef value, LLVMOpcode *opcode) {
  // A switch becomes a jump that the processor seldom predicts.
  static constexpr auto opcodes = [] {
    std::array<LLVMOpcode, Instruction::OtherOpsEnd> table{};
#define HANDLE_INST(number, name, class) table[number] = LLVM##name;
#include "llvm/IR/Instruction.def"
    return table;
  }();
  auto *operation = dyn_cast<Operator>(unwrap(value));
  return operation && (*opcode = opcodes[operation->getOpcode()], true);
}

unsigned xe_operand_count(LLVMValueRef value) {
  auto *user = dyn_cast<User>(unwrap(value));
  return user ? user->getNumOperands() : 0;
}

LLVMValueRef xe_operand(LLVMValueRef value, size_t index) {
  return index < xe_operand_count(value) ? wrap(unwrap<User>(value)->getOperand(index)) : nullptr;
}

LLVMValueRef xe_callee(LLVMValueRef value) {
  auto *call = dyn_cast<CallBase>(unwrap(value));
  return call ? wrap(call->getCalledFunction()) : nullptr;
}

bool xe_is_compound_constant(LLVMValueRef value) { return isa<ConstantExpr, ConstantAggregate>(unwrap(value)); }

bool xe_has_compound_operand(LLVMValueRef value) {
  auto *user = dyn_cast<User>(unwrap(value));
  return user && any_of(user->operand_values(), [](Value *operand) { return xe_is_compound_constant(wrap(operand)); });
}

LLVMTypeRef xe_scalar_type(LLVMTypeRef type) {
  auto *vector = dyn_cast<FixedVectorType>(unwrap(type));
  return vector ? wrap(vector->getElementType()) : type;
}

bool xe_address_space(LLVMTypeRef type, unsigned *space) {
  auto *pointer = dyn_cast<PointerType>(unwrap(xe_scalar_type(type)));
  return pointer && (*space = pointer->getAddressSpace(), true);
}

size_t xe_instruction_count(LLVMValueRef function) {
  size_t count = 0;
  for (BasicBlock &block : *unwrap<Function>(function))
    count += block.size();
  return count;
}

void xe_list_instructions(LLVMValueRef function, void *context, void (*take)(void *, const LLVMValueRef *, size_t)) {
  SmallVector<LLVMValueRef, 2048> list;
  for (BasicBlock &block : *unwrap<Function>(function))
    for (Instruction &instruction : block)
      list.push_back(wrap(&instruction));
  take(context, list.data(), list.size());
}

// Values

void xe_set_type(LLVMValueRef value, LLVMTypeRef type) { unwrap(value)->mutateType(unwrap(type)); }

void xe_take_name(LLVMValueRef to, LLVMValueRef from) { unwrap(to)->takeName(unwrap(from)); }

void xe_replace_operand_uses(LLVMValueRef old, LLVMValueRef with) {
  unwrap(old)->replaceNonMetadataUsesWith(unwrap(with));
}

LLVMValueRef xe_strip_pointer_casts(LLVMValueRef value) { return wrap(unwrap(value)->stripPointerCasts()); }

unsigned xe_operand_number(LLVMUseRef use) { return unwrap(use)->getOperandNo(); }

uint64_t xe_known_alignment(LLVMValueRef pointer, LLVMModuleRef module) {
  return getKnownAlignment(unwrap(pointer), unwrap(module)->getDataLayout()).value();
}

void xe_signed_range(LLVMValueRef integer, int64_t *least, int64_t *most) {
#if LLVM_VERSION_MAJOR >= 23
  ConstantRange range = computeConstantRange(unwrap(integer), true, DataLayout()).sextOrTrunc(64);
#else
  ConstantRange range = computeConstantRange(unwrap(integer), true).sextOrTrunc(64);
#endif
  if (range.isEmptySet())
    range = ConstantRange::getFull(64);
  *least = range.getSignedMin().getSExtValue();
  *most = range.getSignedMax().getSExtValue();
}

// Constants

uint64_t xe_constant_word(LLVMValueRef constant, unsigned index) {
  auto *real = dyn_cast<ConstantFP>(unwrap(constant));
  APInt bits = real ? real->getValueAPF().bitcastToAPInt() : unwrap<ConstantInt>(constant)->getValue();
  return index < bits.getNumWords() ? bits.getRawData()[index] : 0;
}

void xe_drop_dead_constant_users(LLVMValueRef constant) { unwrap<Constant>(constant)->removeDeadConstantUsers(); }

LLVMValueRef xe_expression_as_instruction(LLVMValueRef expression) {
  return wrap(unwrap<ConstantExpr>(expression)->getAsInstruction());
}

LLVMValueRef xe_expression_with_operands(LLVMValueRef expression, LLVMValueRef *operands, size_t count,
                                         LLVMTypeRef type) {
  SmallVector<Constant *> constants;
  for (size_t i = 0; i < count; ++i)
    constants.push_back(unwrap<Constant>(operands[i]));
  return wrap(unwrap<ConstantExpr>(expression)->getWithOperands(constants, unwrap(type)));
}

// Instructions

const char *xe_opcode_name(LLVMValueRef instruction) { return unwrap<Instruction>(instruction)->getOpcodeName(); }

bool xe_cast_is_valid(LLVMValueRef cast, LLVMTypeRef from, LLVMTypeRef to) {
  return CastInst::castIsValid(unwrap<CastInst>(cast)->getOpcode(), unwrap(from), unwrap(to));
}

void xe_copy_flags_and_metadata(LLVMValueRef to, LLVMValueRef from) {
  unwrap<Instruction>(to)->copyIRFlags(unwrap(from));
  unwrap<Instruction>(to)->copyMetadata(*unwrap<Instruction>(from));
}

// The bits of `Flags` in annotations.rs.
unsigned xe_flags(LLVMValueRef value) {
  if (auto *integer = dyn_cast<OverflowingBinaryOperator>(unwrap(value)))
    return integer->hasNoUnsignedWrap() | integer->hasNoSignedWrap() << 1;
  auto *real = dyn_cast<FPMathOperator>(unwrap(value));
  FastMathFlags flags = real ? real->getFastMathFlags() : FastMathFlags();
  return flags.noNaNs() << 2 | flags.noInfs() << 3 | flags.noSignedZeros() << 4 | flags.allowReciprocal() << 5 |
         flags.allowContract() << 6 | flags.isFast() << 7 | flags.allowReassoc() << 8 |
         flags.approxFunc() << 9;
}

void xe_forbid_reassociation(LLVMValueRef instruction) { unwrap<Instruction>(instruction)->setHasAllowReassoc(false); }

void xe_drop_poison_flags(LLVMValueRef instruction) { unwrap<Instruction>(instruction)->dropPoisonGeneratingFlags(); }

bool xe_is_trivially_dead(LLVMValueRef instruction) {
  return isInstructionTriviallyDead(unwrap<Instruction>(instruction));
}

bool xe_may_write_memory(LLVMValueRef instruction) { return unwrap<Instruction>(instruction)->mayWriteToMemory(); }

bool xe_has_no_unsigned_wrap(LLVMValueRef gep) {
#if LLVM_VERSION_MAJOR >= 19
  return unwrap<GEPOperator>(gep)->hasNoUnsignedWrap();
#else
  return false;
#endif
}

void xe_set_element_type(LLVMValueRef instruction, LLVMTypeRef type) {
  if (auto *slot = dyn_cast<AllocaInst>(unwrap(instruction)))
    return slot->setAllocatedType(unwrap(type));
  auto *gep = unwrap<GetElementPtrInst>(instruction);
  gep->setSourceElementType(unwrap(type));
  gep->setResultElementType(GetElementPtrInst::getIndexedType(unwrap(type), SmallVector<Value *>(gep->indices())));
}

void xe_set_callee(LLVMValueRef call, LLVMTypeRef type, LLVMValueRef callee) {
  unwrap<CallBase>(call)->mutateFunctionType(unwrap<FunctionType>(type));
  unwrap<CallBase>(call)->setCalledOperand(unwrap(callee));
}

bool xe_has_fixed_size(LLVMTypeRef type) {
#if LLVM_VERSION_MAJOR >= 17
  return unwrap(type)->isSized() && !unwrap(type)->isScalableTy();
#else
  return unwrap(type)->isSized() && !isa<ScalableVectorType>(unwrap(type));
#endif
}

bool xe_is_must_tail(LLVMValueRef call) { return unwrap<CallBase>(call)->isMustTailCall(); }

char *xe_inline_asm_text(LLVMValueRef assembly) { return message(unwrap<InlineAsm>(assembly)->getAsmString()); }

bool xe_is_intel_asm(LLVMValueRef assembly) { return unwrap<InlineAsm>(assembly)->getDialect() == InlineAsm::AD_Intel; }

char *xe_inline_asm_constraints(LLVMValueRef assembly) {
  return message(unwrap<InlineAsm>(assembly)->getConstraintString());
}

char *xe_rmw_operation(LLVMValueRef rmw) {
  return message(AtomicRMWInst::getOperationName(unwrap<AtomicRMWInst>(rmw)->getOperation()));
}

// The C API of older versions has no ordering for a fence.
unsigned xe_fence_ordering(LLVMValueRef fence) { return unsigned(unwrap<FenceInst>(fence)->getOrdering()); }

char *xe_sync_scope(LLVMValueRef atomic) {
  SmallVector<StringRef> names;
  unwrap(atomic)->getContext().getSyncScopeNames(names);
  return message(names[*getAtomicSyncScopeID(unwrap<Instruction>(atomic))]);
}

void xe_set_sync_scope(LLVMValueRef atomic, const char *name, size_t length) {
  SyncScope::ID scope = unwrap(atomic)->getContext().getOrInsertSyncScopeID(StringRef(name, length));
  Value *value = unwrap(atomic);
  if (auto *load = dyn_cast<LoadInst>(value))
    load->setSyncScopeID(scope);
  else if (auto *store = dyn_cast<StoreInst>(value))
    store->setSyncScopeID(scope);
  else if (auto *rmw = dyn_cast<AtomicRMWInst>(value))
    rmw->setSyncScopeID(scope);
  else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(value))
    exchange->setSyncScopeID(scope);
  else
    cast<FenceInst>(value)->setSyncScopeID(scope);
}

// The source position `depth` levels of inlining out from the instruction.
bool xe_source_frame(LLVMValueRef instruction, unsigned depth, char **function, char **file, unsigned *line,
                     unsigned *column) {
  DILocation *location = unwrap<Instruction>(instruction)->getDebugLoc().get();
  for (; location && depth > 0; --depth)
    location = location->getInlinedAt();
  if (!location)
    return false;
  DISubprogram *subprogram = location->getScope()->getSubprogram();
  *function = message(subprogram->getLinkageName().empty() ? subprogram->getName() : subprogram->getLinkageName());
  *file = message(location->getFilename());
  *line = location->getLine();
  *column = location->getColumn();
  return true;
}

// Line 0 of the block's function: LLVM requires a location on calls in a function with debug info.
LLVMMetadataRef xe_artificial_location(LLVMBasicBlockRef block) {
  DISubprogram *subprogram = unwrap(block)->getParent()->getSubprogram();
  return subprogram ? wrap(DILocation::get(subprogram->getContext(), 0, 0, subprogram)) : nullptr;
}

// Blocks

LLVMBasicBlockRef xe_split_block(LLVMValueRef before, const char *name, bool move_head) {
  Instruction *point = unwrap<Instruction>(before);
  BasicBlock *block = point->getParent();
  return wrap(move_head ? block->splitBasicBlockBefore(point, name) : block->splitBasicBlock(point, name));
}

LLVMValueRef xe_fold_with(LLVMValueRef instruction, LLVMValueRef *operands, size_t count) {
  // Which functions a libm has does not depend on the module: the device gets the same ones from any host.
  static const TargetLibraryInfoImpl library{Triple("x86_64-unknown-linux-gnu")};
  TargetLibraryInfo info(library);
  auto *folded = unwrap<Instruction>(instruction);
  ArrayRef<Constant *> constants(unwrap<Constant>(operands, count), count);
  return wrap(ConstantFoldInstOperands(folded, constants, folded->getModule()->getDataLayout(), &info));
}

void xe_end_block_at(LLVMValueRef instruction) { changeToUnreachable(unwrap<Instruction>(instruction)); }

void xe_use_stand_ins(LLVMValueRef value, LLVMBasicBlockRef *blocks, LLVMValueRef *standIns, size_t count) {
  Instruction *definition = unwrap<Instruction>(value);
  SSAUpdater updater;
  updater.Initialize(definition->getType(), definition->getName());
  updater.AddAvailableValue(definition->getParent(), definition);
  for (size_t index = 0; index < count; ++index)
    updater.AddAvailableValue(unwrap(blocks[index]), unwrap(standIns[index]));
  for (Use *use : to_vector(make_pointer_range(definition->uses())))
    updater.RewriteUseAfterInsertions(*use);
}

bool xe_inline_call(LLVMValueRef call, void (*onNewCall)(void *, LLVMValueRef), void *context) {
  InlineFunctionInfo info;
  bool inlined = InlineFunction(*unwrap<CallBase>(call), info, /*MergeAttributes=*/true).isSuccess();
  for (CallBase *newCall : info.InlinedCallSites)
    onNewCall(context, wrap(newCall));
  return inlined;
}

void xe_remove_incoming(LLVMValueRef phi, unsigned index) { unwrap<PHINode>(phi)->removeIncomingValue(index, false); }

void xe_set_incoming_block(LLVMValueRef phi, unsigned index, LLVMBasicBlockRef block) {
  unwrap<PHINode>(phi)->setIncomingBlock(index, unwrap(block));
}

// Functions and globals

void xe_remove_unreachable_blocks(LLVMValueRef function) { EliminateUnreachableBlocks(*unwrap<Function>(function)); }

LLVMValueRef xe_clone_function(LLVMValueRef function) {
  ValueToValueMapTy map;
  return wrap(CloneFunction(unwrap<Function>(function), map));
}

LLVMValueRef xe_function_like(LLVMValueRef model, LLVMTypeRef type) {
  Function *old = unwrap<Function>(model);
  Function *fresh = Function::Create(unwrap<FunctionType>(type), old->getLinkage(), old->getAddressSpace());
  old->getParent()->getFunctionList().insert(old->getIterator(), fresh);
  fresh->copyAttributesFrom(old);
  fresh->setAttributes({});
  fresh->setComdat(old->getComdat());
  return wrap(fresh);
}

void xe_move_body(LLVMValueRef to, LLVMValueRef from) {
  Function *target = unwrap<Function>(to), *source = unwrap<Function>(from);
  target->splice(target->begin(), source);
  target->copyMetadata(source, 0);
  source->clearMetadata();
}

void xe_make_plain_call(LLVMValueRef invoke) { changeToCall(unwrap<InvokeInst>(invoke)); }

void xe_drop_personality(LLVMValueRef function) { unwrap<Function>(function)->setPersonalityFn(nullptr); }

void xe_delete_body(LLVMValueRef function) {
  unwrap<Function>(function)->deleteBody();
  unwrap<Function>(function)->setComdat(nullptr);
}

LLVMValueRef xe_global_like(LLVMValueRef model, LLVMTypeRef type, unsigned space) {
  auto *old = unwrap<GlobalVariable>(model);
  auto *fresh = new GlobalVariable(*old->getParent(), unwrap(type), old->isConstant(), old->getLinkage(), nullptr, "",
                                   old, old->getThreadLocalMode(), space);
  fresh->copyAttributesFrom(old);
  fresh->copyMetadata(old, 0);
  return wrap(fresh);
}

void xe_erase_symbol(LLVMValueRef symbol) { unwrap<GlobalValue>(symbol)->eraseFromParent(); }

void xe_erase_named_metadata(LLVMModuleRef module, const char *name) {
  if (NamedMDNode *list = unwrap(module)->getNamedMetadata(name))
    list->eraseFromParent();
}

void xe_copy_global_metadata(LLVMValueRef to, LLVMValueRef from) {
  unwrap<GlobalObject>(to)->copyMetadata(unwrap<GlobalObject>(from), 0);
}

LLVMValueRef xe_global_metadata(LLVMValueRef global, const char *kind) {
  MDNode *node = unwrap<GlobalObject>(global)->getMetadata(kind);
  return node ? wrap(MetadataAsValue::get(node->getContext(), node)) : nullptr;
}

// Parameter i of `to` gets the attributes of parameter origins[i] of `from` (none if negative), less those
// that do not fit its type. Each of the two is a function or a call.
void xe_copy_attributes(LLVMValueRef to, LLVMValueRef from, const int *origins, size_t count) {
  AttributeList old = attributesOf(unwrap(from));
  LLVMContext &context = unwrap(to)->getContext();
  auto *call = dyn_cast<CallBase>(unwrap(to));
  auto *function = dyn_cast<Function>(unwrap(to));
  Type *result = call ? call->getType() : function->getReturnType();
  SmallVector<AttributeSet> parameters(count);
  for (size_t i = 0; i < count; ++i) {
    if (origins[i] < 0)
      continue;
    Type *type = call ? call->getArgOperand(i)->getType() : function->getFunctionType()->getParamType(i);
    parameters[i] = fitting(old.getParamAttrs(origins[i]), type);
    if (type != result)
      parameters[i] = parameters[i].removeAttribute(context, Attribute::Returned);
    if (i > 1 || !result->isVoidTy())
      parameters[i] = parameters[i].removeAttribute(context, Attribute::StructRet);
  }
  AttributeSet returned = result->isVoidTy() ? AttributeSet() : fitting(old.getRetAttrs(), result);
  AttributeSet whole = old.getFnAttrs().removeAttribute(context, Attribute::AllocSize);
  AttributeList list = AttributeList::get(context, whole, returned, parameters);
  call ? call->setAttributes(list) : function->setAttributes(list);
}

void xe_loop_exits(LLVMValueRef function, void *list,
                   void (*add)(void *list, LLVMBasicBlockRef header, LLVMValueRef branch, bool leavesOnTrue,
                               bool isOnEveryTrip)) {
  DominatorTree dominators(*unwrap<Function>(function));
  LoopInfo loops(dominators);
  auto outerFirst = loops.getLoopsInPreorder();
  for (Loop *loop : reverse(outerFirst)) {
    SmallVector<BasicBlock *> latches, exiting;
    loop->getLoopLatches(latches);
    loop->getExitingBlocks(exiting);
    BasicBlock *lastOnEveryTrip = latches.front();
    for (BasicBlock *latch : latches)
      lastOnEveryTrip = dominators.findNearestCommonDominator(lastOnEveryTrip, latch);
    for (BasicBlock *block : exiting) {
      Instruction *branch = block->getTerminator();
      add(list, wrap(loop->getHeader()), wrap(branch), !loop->contains(branch->getSuccessor(0)),
          dominators.dominates(block, lastOnEveryTrip));
    }
  }
}

// The declaration of the same intrinsic with another type, or null if it has no such overload.
// Without `declare` nothing is added to the module, and any non-null result means yes.
LLVMValueRef xe_intrinsic_overload(LLVMValueRef intrinsic, LLVMTypeRef type, bool declare) {
  Function *old = unwrap<Function>(intrinsic);
  SmallVector<Type *> overloads;
#if LLVM_VERSION_MAJOR >= 23
  if (!Intrinsic::isSignatureValid(old->getIntrinsicID(), unwrap<FunctionType>(type), overloads))
    return nullptr;
#else
  SmallVector<Intrinsic::IITDescriptor> table;
  Intrinsic::getIntrinsicInfoTableEntries(old->getIntrinsicID(), table);
  ArrayRef<Intrinsic::IITDescriptor> remaining = table;
  if (Intrinsic::matchIntrinsicSignature(unwrap<FunctionType>(type), remaining, overloads) !=
      Intrinsic::MatchIntrinsicTypes_Match)
    return nullptr;
#endif
  if (!declare)
    return intrinsic;
  return LLVMGetIntrinsicDeclaration(wrap(old->getParent()), old->getIntrinsicID(),
                                     reinterpret_cast<LLVMTypeRef *>(overloads.data()), overloads.size());
}

char *xe_intrinsic_base_name(LLVMValueRef intrinsic) {
  return message(Intrinsic::getBaseName(unwrap<Function>(intrinsic)->getIntrinsicID()));
}

} // extern "C"
