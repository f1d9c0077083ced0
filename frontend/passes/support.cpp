#include "frontend/passes/support.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <llvm/ADT/SetVector.h>

#include <map>

#include "frontend/markers.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

void collect_leaves(Type* type, uint64_t offset, const DataLayout& layout, std::vector<Leaf>& leaves) {
  const auto repeat = [&](Type* element, uint64_t count) {
    const uint64_t stride = layout.getTypeAllocSize(element);
    for (uint64_t i = 0; i < count; ++i) collect_leaves(element, offset + i * stride, layout, leaves);
  };
  if (auto* record = dyn_cast<StructType>(type)) {
    const StructLayout* fields = layout.getStructLayout(record);
    for (unsigned i = 0; i < record->getNumElements(); ++i) {
      collect_leaves(record->getElementType(i), offset + fields->getElementOffset(i), layout, leaves);
    }
  } else if (auto* array = dyn_cast<ArrayType>(type)) {
    repeat(array->getElementType(), array->getNumElements());
  } else if (auto* vector = dyn_cast<FixedVectorType>(type)) {
    repeat(vector->getElementType(), vector->getNumElements());
  } else {
    leaves.push_back({type, offset});
  }
}

bool is_scalar(const Type* type) { return type->isIntOrPtrTy() || type->isFloatingPointTy(); }

void inherit_volatility(Instruction& access, const Instruction* origin) {
  if (origin != nullptr) access.setMetadata(kVolatileTag, origin->getMetadata(kVolatileTag));
}

}  // namespace

std::vector<llvm::Function*> functions_in(const llvm::GlobalVariable* list) {
  if (list == nullptr || !list->hasInitializer()) return {};
  std::multimap<uint64_t, llvm::Function*> by_priority;
  for (const llvm::Value* entry : list->getInitializer()->operand_values()) {
    const auto* record = llvm::cast<llvm::Constant>(entry);
    if (auto* function = llvm::dyn_cast<llvm::Function>(record->getAggregateElement(1))) {
      by_priority.emplace(record->getAggregateElement(0U)->getUniqueInteger().getZExtValue(), function);
    }
  }
  const auto functions = llvm::make_second_range(by_priority);
  return {functions.begin(), functions.end()};
}

std::vector<const llvm::GlobalValue*> all_used_by(llvm::ArrayRef<const llvm::GlobalValue*> roots) {
  llvm::SetVector<const llvm::Constant*> reached(roots.begin(), roots.end());
  const auto follow = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operand_values()) {
      if (const auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand)) reached.insert(constant);
    }
  };
  std::vector<const llvm::GlobalValue*> used;
  for (size_t at = 0; at < reached.size(); ++at) {  // NOLINT(modernize-loop-convert): the list grows
    follow(*reached[at]);
    if (const auto* function = llvm::dyn_cast<llvm::Function>(reached[at]))
      llvm::for_each(llvm::instructions(*function), follow);
    if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(reached[at])) used.push_back(global);
  }
  return used;
}

std::vector<Leaf> leaves_of(Type* type, const DataLayout& layout) {
  std::vector<Leaf> leaves;
  collect_leaves(type, 0, layout, leaves);
  return leaves;
}

Value* reinterpret(IRBuilder<>& builder, Value* value, Type* type) {
  Type* from = value->getType();
  if (from == type) return value;
  if (!is_scalar(from) || !is_scalar(type)) return PoisonValue::get(type);
  if (from->isPointerTy() && type->isPointerTy()) return builder.CreateAddrSpaceCast(value, type);
  const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  value = builder.CreateBitOrPointerCast(value, builder.getIntNTy(layout.getTypeSizeInBits(from)));
  value = builder.CreateZExtOrTrunc(value, builder.getIntNTy(layout.getTypeSizeInBits(type)));
  return builder.CreateBitOrPointerCast(value, type);
}

Value* byte_offset(IRBuilder<>& builder, Value* pointer, uint64_t offset) {
  return offset == 0 ? pointer : builder.CreatePtrAdd(pointer, builder.getInt64(offset));
}

LoadInst* load_from(IRBuilder<>& builder, Type* type, Value* pointer, Align alignment, const Instruction* origin) {
  LoadInst* load = builder.CreateAlignedLoad(type, pointer, alignment, /*isVolatile=*/true);
  inherit_volatility(*load, origin);
  return load;
}

StoreInst* store_to(IRBuilder<>& builder, Value* value, Value* pointer, Align alignment, const Instruction* origin) {
  StoreInst* store = builder.CreateAlignedStore(value, pointer, alignment);
  inherit_volatility(*store, origin);
  return store;
}

void emit_if(IRBuilder<>& builder, Value* condition, function_ref<void()> body) {
  Instruction* next = &*builder.GetInsertPoint();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, next, /*Unreachable=*/false));
  body();
  builder.SetInsertPoint(next);
}

void replace(Instruction& instruction, Value* value) {
  if (!instruction.use_empty()) {
    IRBuilder<> builder(&instruction);
    Type* type = instruction.getType();
    instruction.replaceAllUsesWith(value != nullptr ? reinterpret(builder, value, type) : Constant::getNullValue(type));
  }
  instruction.eraseFromParent();
}

}  // namespace gpubmc::frontend
