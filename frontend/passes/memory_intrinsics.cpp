// memcpy, memmove and memset become loads and stores. They are cut at the fields of the copied type where that is
// known, so that they have the extents of the program's other accesses and pointers stay pointers.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

constexpr uint64_t kWordBytes = 8;
constexpr size_t kMaxStraightChunks = 128;
constexpr uint64_t kMaxStraightBytes = kMaxStraightChunks * kWordBytes;

Type* declared_type(Value* pointer) {
  while (auto* cast = dyn_cast<AddrSpaceCastOperator>(pointer)) pointer = cast->getPointerOperand();
  if (auto* local = dyn_cast<AllocaInst>(pointer)) return local->getAllocatedType();
  if (auto* global = dyn_cast<GlobalVariable>(pointer)) return global->getValueType();
  auto* element = dyn_cast<GEPOperator>(pointer);
  return element != nullptr && !element->getSourceElementType()->isIntegerTy(8) ? element->getResultElementType()
                                                                                : nullptr;
}

// What either side is an array of, or begins with.
Type* copied_type(MemIntrinsic& copy) {
  auto* transfer = dyn_cast<MemTransferInst>(&copy);
  for (Value* side : {copy.getRawDest(), transfer != nullptr ? transfer->getRawSource() : nullptr}) {
    Type* type = side != nullptr ? declared_type(side) : nullptr;
    while (type != nullptr && type->isArrayTy()) type = type->getArrayElementType();
    if (type == nullptr || !type->isSized()) continue;
    const uint64_t size = copy.getDataLayout().getTypeAllocSize(type);
    if (size != 0 && size <= kMaxStraightBytes) return type;
  }
  return nullptr;
}

uint64_t word_size(MemIntrinsic& copy) {
  Align alignment = copy.getDestAlign().valueOrOne();
  if (auto* transfer = dyn_cast<MemTransferInst>(&copy)) {
    alignment = std::max(alignment, transfer->getSourceAlign().valueOrOne());
  }
  return std::min(alignment.value(), kWordBytes);
}

void cover(LLVMContext& context, uint64_t from, uint64_t to, uint64_t word, std::vector<Leaf>& chunks) {
  while (from < to) {
    const uint64_t size = MinAlign(from, std::min(word, bit_floor(to - from)));
    chunks.push_back({Type::getIntNTy(context, size * 8), from});
    from += size;
  }
}

// Covers every byte, padding included.
std::vector<Leaf> chunks_of(MemIntrinsic& copy, Type* type, uint64_t length) {
  const DataLayout& layout = copy.getDataLayout();
  std::vector<Leaf> chunks;
  uint64_t done = 0;
  const std::vector<Leaf> fields = type != nullptr ? leaves_of(type, layout) : std::vector<Leaf>();
  for (uint64_t base = 0; !fields.empty() && base < length; base += layout.getTypeAllocSize(type)) {
    for (const Leaf& field : fields) {
      const uint64_t start = base + field.offset;
      const uint64_t size = layout.getTypeStoreSize(field.type);
      if (start + size > length || size > kWordBytes || layout.getTypeSizeInBits(field.type) != size * 8) continue;
      cover(copy.getContext(), done, start, kWordBytes, chunks);
      chunks.push_back({field.type, start});
      done = start + size;
    }
  }
  cover(copy.getContext(), done, length, type != nullptr ? kWordBytes : word_size(copy), chunks);
  return chunks;
}

// A value as large as its alignment, such as a float4, is moved by one access, which faults unless it is aligned.
Align needed_alignment(const MemIntrinsic& copy, MaybeAlign claimed, const Value* offset) {
  constexpr uint64_t kWidestAccess = 16;
  const auto* length = dyn_cast<ConstantInt>(copy.getLength());
  const auto* start = dyn_cast<ConstantInt>(offset);
  if (length == nullptr || start == nullptr || !start->isZero()) return Align(1);
  const uint64_t access = std::min(length->getZExtValue(), kWidestAccess);
  return claimed.valueOrOne().value() == access ? Align(access) : Align(1);
}

Value* read_chunk(IRBuilder<>& builder, MemIntrinsic& copy, Type* type, Value* offset) {
  if (auto* transfer = dyn_cast<MemTransferInst>(&copy)) {
    return load_from(builder, type, builder.CreatePtrAdd(transfer->getRawSource(), offset),
                     needed_alignment(copy, transfer->getSourceAlign(), offset), &copy);
  }
  IntegerType* bits = builder.getIntNTy(copy.getDataLayout().getTypeSizeInBits(type));
  Value* byte = builder.CreateZExt(cast<MemSetInst>(copy).getValue(), bits);
  Value* ones = ConstantInt::get(bits, APInt::getSplat(bits->getBitWidth(), APInt(8, 1)));
  return reinterpret(builder, builder.CreateMul(byte, ones), type);
}

// All is read before any is written, which is right for overlapping ranges too.
void expand_straight(MemIntrinsic& copy, const std::vector<Leaf>& chunks) {
  IRBuilder<> builder(&copy);
  SmallVector<Value*> values;
  for (const Leaf& chunk : chunks)
    values.push_back(read_chunk(builder, copy, chunk.type, builder.getInt64(chunk.offset)));
  for (const auto [chunk, value] : zip(chunks, values)) {
    store_to(builder, value, byte_offset(builder, copy.getRawDest(), chunk.offset),
             needed_alignment(copy, copy.getDestAlign(), builder.getInt64(chunk.offset)), &copy);
  }
}

void expand_loop(MemIntrinsic& copy, Type* type) {
  const DataLayout& layout = copy.getDataLayout();
  const unsigned zeros = std::min(computeKnownBits(copy.getLength(), layout).countMinTrailingZeros(), 3U);
  const uint64_t word = type != nullptr ? layout.getABITypeAlign(type).value() : word_size(copy);
  const uint64_t step = std::min(word, uint64_t{1} << zeros);

  BasicBlock* before = copy.getParent();
  BasicBlock* after = before->splitBasicBlock(&copy);
  BasicBlock* test = BasicBlock::Create(copy.getContext(), "copy.test", before->getParent(), after);
  BasicBlock* body = BasicBlock::Create(copy.getContext(), "copy.body", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, test);

  IRBuilder<> builder(before->getTerminator());
  Value* length = builder.CreateZExtOrTrunc(copy.getLength(), builder.getInt64Ty());
  builder.SetInsertPoint(test);
  PHINode* done = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.CreateCondBr(builder.CreateICmpULT(done, length), body, after);

  builder.SetInsertPoint(body);
  Value* next = builder.CreateAdd(done, builder.getInt64(step));
  Value* offset = done;
  if (auto* move = dyn_cast<MemMoveInst>(&copy)) {
    Value* source = reinterpret(builder, move->getRawSource(), copy.getRawDest()->getType());
    offset =
        builder.CreateSelect(builder.CreateICmpULT(source, copy.getRawDest()), builder.CreateSub(length, next), done);
  }
  Value* value = read_chunk(builder, copy, builder.getIntNTy(step * 8), offset);
  store_to(builder, value, builder.CreatePtrAdd(copy.getRawDest(), offset), Align(1), &copy);
  builder.CreateBr(test);
  done->addIncoming(builder.getInt64(0), before);
  done->addIncoming(next, body);
}

}  // namespace

bool expand_memory_intrinsics(Function& function, MemoryIntrinsics which) {
  bool changed = false;
  for (MemIntrinsic* copy : instructions_of<MemIntrinsic>(function)) {
    Type* type = copied_type(*copy);
    auto* length = dyn_cast<ConstantInt>(copy->getLength());
    const bool is_short = length != nullptr && length->getZExtValue() <= kMaxStraightBytes;
    if (which == MemoryIntrinsics::Typed && (type == nullptr || !is_short)) continue;
    const std::vector<Leaf> chunks = is_short ? chunks_of(*copy, type, length->getZExtValue()) : std::vector<Leaf>();
    if (is_short && chunks.size() <= kMaxStraightChunks) {
      expand_straight(*copy, chunks);
    } else {
      expand_loop(*copy, type);
    }
    copy->eraseFromParent();
    changed = true;
  }
  return changed;
}

}  // namespace gpubmc::frontend
