// Reading IR lazily and without aborting, which the C API cannot. Returned strings are freed with
// LLVMDisposeMessage; null means success.

#include "llvm-c/Core.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace {

char *failure(Error error) { return error ? LLVMCreateMessage(toString(std::move(error)).c_str()) : nullptr; }

// A module that states no layout gets its target's, as in opt and llc. LLVM's default would align i64 to 4 bytes.
std::optional<std::string> layoutFor(StringRef triple, StringRef stated) {
#if LLVM_VERSION_MAJOR >= 22
  // The bitcode reader has upgraded an empty layout of a GPU to "G1".
  if ((stated.empty() || stated == "G1") && Triple(triple).getArch() != Triple::UnknownArch)
    return Triple(triple).computeDataLayout();
#endif
  return std::nullopt;
}

// Measures how deep types and constants nest. It recurses, but never deeper than the limit.
class Nesting {
  DenseMap<const void *, unsigned> depths;
  unsigned limit;

  // The depth of a node that lies `above` levels down, from the depths of its parts.
  template <typename Parts> unsigned measure(const void *node, Parts parts, unsigned above) {
    if (parts.empty() || exceeded)
      return 0;
    unsigned depth = depths.lookup(node);
    if (!depth && above < limit) {
      for (auto &part : parts)
        depth = std::max(depth, 1 + visit(part, above + 1));
      depths[node] = depth;
    }
    exceeded |= !depth || above + depth > limit;
    return depth;
  }

public:
  bool exceeded = false;
  explicit Nesting(unsigned limit) : limit(limit) {}

  unsigned visit(Type *type, unsigned above = 0) { return type ? measure(type, type->subtypes(), above) : 0; }

  unsigned visit(Value *value, unsigned above = 0) {
    if (!value)
      return 0;
    visit(value->getType());
    if (auto *gep = dyn_cast<GEPOperator>(value))
      visit(gep->getSourceElementType());
    if (auto *slot = dyn_cast<AllocaInst>(value))
      visit(slot->getAllocatedType());
    auto *constant = dyn_cast<Constant>(value);
    return constant && !isa<GlobalValue>(constant) ? measure(constant, constant->operands(), above) : 0;
  }

  void visitWithOperands(User &user) {
    visit(&user);
    for (Value *operand : user.operands())
      visit(operand);
  }
};

} // namespace

extern "C" {

// Parses text whole, and bitcode without its function bodies. Only an error in text sets `line`.
char *xe_read(LLVMContextRef context, const char *bytes, size_t length, LLVMModuleRef *module, int *line, int *column) {
  // The name becomes the module's, so it is fixed: the output must not depend on the file's.
  auto buffer = MemoryBuffer::getMemBufferCopy(StringRef(bytes, length), "input");
  ParserCallbacks callbacks(layoutFor);
  auto *start = reinterpret_cast<const unsigned char *>(bytes);
  if (length >= 4 && isBitcode(start, start + length)) {
    auto read = getOwningLazyBitcodeModule(std::move(buffer), *unwrap(context), false, false, callbacks);
    *module = read ? wrap(read->release()) : nullptr;
    return failure(read.takeError());
  }
  // parseIR would verify a module that has debug info, and abort if it is invalid.
  SMDiagnostic error;
  SourceMgr sources;
  StringRef text = buffer->getBuffer();
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
  auto parsed = std::make_unique<Module>("input", *unwrap(context));
  bool failed = LLParser(text, sources, error, parsed.get(), nullptr, *unwrap(context)).Run(false, layoutFor);
  *module = failed ? nullptr : wrap(parsed.release());
  *line = std::max(error.getLineNo(), 0);
  *column = error.getColumnNo() + 1;
  return *module ? nullptr : LLVMCreateMessage(error.getMessage().str().c_str());
}

// Passes on each record in the blocks of types and of constants, if the name of the bitcode's writer starts so.
void xe_scan_constants(const char *bytes, size_t length, const char *writer, void *context,
                       void (*onRecord)(void *, bool isType, unsigned code, const uint64_t *, size_t)) {
  MemoryBufferRef buffer(StringRef(bytes, length), "input");
  if (expectedToOptional(getBitcodeProducerString(buffer)).value_or("").rfind(writer, 0) != 0)
    return;
  BitstreamCursor cursor(buffer);
  std::optional<BitstreamBlockInfo> blockInfo;
  SmallVector<unsigned> blocks;
  SmallVector<uint64_t> record;
  const unsigned magicBits = 32;
  for (bool isSound = !errorToBool(cursor.JumpToBit(magicBits)); isSound && !cursor.AtEndOfStream();) {
    BitstreamEntry entry = expectedToOptional(cursor.advance()).value_or(BitstreamEntry::getError());
    if (entry.Kind == BitstreamEntry::SubBlock && entry.ID == bitc::BLOCKINFO_BLOCK_ID) {
      blockInfo = expectedToOptional(cursor.ReadBlockInfoBlock()).value_or(std::nullopt);
      cursor.setBlockInfo(blockInfo ? &*blockInfo : nullptr);
    } else if (entry.Kind == BitstreamEntry::SubBlock) {
      blocks.push_back(entry.ID);
      isSound = !errorToBool(cursor.EnterSubBlock(entry.ID));
    } else if (entry.Kind == BitstreamEntry::Error || blocks.empty()) {
      return;
    } else if (entry.Kind == BitstreamEntry::EndBlock) {
      blocks.pop_back();
    } else {
      record.clear();
      auto code = expectedToOptional(cursor.readRecord(entry.ID, record));
      bool isType = blocks.back() == bitc::TYPE_BLOCK_ID_NEW;
      if ((isSound = code.has_value()) && (isType || blocks.back() == bitc::CONSTANTS_BLOCK_ID))
        onRecord(context, isType, *code, record.data(), record.size());
    }
  }
}

char *xe_load_body(LLVMValueRef function) { return failure(unwrap<Function>(function)->materialize()); }

// A stub, rather than a declaration, keeps the function's linkage, comdat and aliases valid.
void xe_stub_unloaded_bodies(LLVMModuleRef module) {
  for (Function &function : *unwrap(module)) {
    // A function whose block has its address taken is loaded with the function that takes it.
    if (!function.isMaterializable())
      continue;
    function.setIsMaterializable(false);
    IRBuilder<>(BasicBlock::Create(function.getContext(), "", &function)).CreateUnreachable();
  }
}

char *xe_drop_bad_debug_info(LLVMModuleRef handle, bool *dropped) {
  Module &module = *unwrap(handle);
  if (Error error = module.materializeMetadata())
    return failure(std::move(error));
  bool broken = getDebugMetadataVersionFromModule(module) != DEBUG_METADATA_VERSION;
  std::string problems;
  raw_string_ostream out(problems);
  if (!broken && verifyModule(module, &out, &broken))
    return LLVMCreateMessage(problems.c_str());
  *dropped = broken && StripDebugInfo(module);
  return nullptr;
}

char *xe_finish_loading(LLVMModuleRef module) { return failure(unwrap(module)->materializeAll()); }

bool xe_nests_deeper_than(LLVMModuleRef module, unsigned limit) {
  Nesting nesting(limit);
  for (GlobalValue &symbol : unwrap(module)->global_values()) {
    nesting.visit(symbol.getValueType());
    nesting.visitWithOperands(symbol);
  }
  for (Function &function : *unwrap(module)) {
    for (Argument &parameter : function.args())
      nesting.visit(parameter.getPointeeInMemoryValueType());
    for (Instruction &instruction : instructions(function))
      nesting.visitWithOperands(instruction);
  }
  return nesting.exceeded;
}

} // extern "C"
