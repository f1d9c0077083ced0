// The lanes of a vector and the fields of an aggregate are separate locations. Clang accesses some lanes of a vector
// by loading, and storing back, all of it; taken literally, that would invent races on the other lanes.
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// The lanes of a vector of bits have no addresses: the lowering refuses it.
bool is_compound(Type* type) {
  return type->isAggregateType() || (isa<FixedVectorType>(type) && type->getScalarSizeInBits() != 1);
}

unsigned count_of(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

// Accesses parts of what one load or store names.
class Parts {
 public:
  explicit Parts(Instruction& access)
      : access_(access), builder_(&access), pointer_(getLoadStorePointerOperand(&access)) {}

  Value* load(Type* type, uint64_t offset = 0) {
    if (!is_compound(type)) return load_from(builder_, type, address(offset), alignment(offset), &access_);
    Value* whole = Constant::getNullValue(type);
    for (unsigned i = 0; i < count_of(type); ++i) {
      Value* part = load(GetElementPtrInst::getTypeAtIndex(type, i), offset + offset_of(type, i));
      whole = type->isVectorTy() ? builder_.CreateInsertElement(whole, part, i)
                                 : builder_.CreateInsertValue(whole, part, i);
    }
    return whole;
  }

  void store(Value* value, uint64_t offset = 0) {
    Type* type = value->getType();
    if (!is_compound(type)) {
      store_to(builder_, value, address(offset), alignment(offset), &access_);
      return;
    }
    for (unsigned i = 0; i < count_of(type); ++i) {
      store(type->isVectorTy() ? builder_.CreateExtractElement(value, i) : builder_.CreateExtractValue(value, i),
            offset + offset_of(type, i));
    }
  }

  Value* load_lane(Value* lane) {
    return load_from(builder_, lane_type(), lane_address(lane), lane_alignment(), &access_);
  }
  void store_lane(Value* lane, Value* value) {
    store_to(builder_, value, lane_address(lane), lane_alignment(), &access_);
  }
  IRBuilder<>& builder() { return builder_; }

 private:
  uint64_t offset_of(Type* type, unsigned position) const {
    const DataLayout& layout = access_.getDataLayout();
    if (auto* record = dyn_cast<StructType>(type)) return layout.getStructLayout(record)->getElementOffset(position);
    return position * layout.getTypeAllocSize(GetElementPtrInst::getTypeAtIndex(type, position));
  }
  Value* address(uint64_t offset) { return byte_offset(builder_, pointer_, offset); }
  Align alignment(uint64_t offset) const { return commonAlignment(getLoadStoreAlignment(&access_), offset); }
  Type* lane_type() const { return getLoadStoreType(&access_)->getScalarType(); }
  Value* lane_address(Value* lane) { return builder_.CreateGEP(lane_type(), pointer_, lane); }
  Align lane_alignment() const { return alignment(offset_of(getLoadStoreType(&access_), 1)); }

  Instruction& access_;
  IRBuilder<> builder_;
  Value* pointer_;
};

// The load with which clang began this store to some lanes, if it is one.
LoadInst* reloaded_vector(StoreInst& store) {
  auto* merge = dyn_cast<Instruction>(store.getValueOperand());
  if (!isa_and_nonnull<InsertElementInst, ShuffleVectorInst>(merge) || !merge->hasOneUse()) return nullptr;
  const auto reloads = [&](Value* value) {
    auto* load = dyn_cast_or_null<LoadInst>(value);
    return load != nullptr && load->getPointerOperand() == store.getPointerOperand() &&
           load->getType() == merge->getType() && load->getDebugLoc() == store.getDebugLoc();
  };
  // A swizzle that names every lane leaves its load unused.
  if (Instruction* before = merge->getPrevNode(); reloads(before) && before->use_empty()) return cast<LoadInst>(before);
  Value* old = merge->getOperand(0);
  return reloads(old) && old->hasOneUse() ? cast<LoadInst>(old) : nullptr;
}

bool split_lane_store(StoreInst& store) {
  LoadInst* old = reloaded_vector(store);
  if (old == nullptr) return false;
  auto* merge = cast<Instruction>(store.getValueOperand());
  Parts parts(store);
  if (old->use_empty()) {
    parts.store(merge);
  } else if (auto* shuffle = dyn_cast<ShuffleVectorInst>(merge)) {
    for (unsigned lane = 0; lane < count_of(merge->getType()); ++lane) {
      if (shuffle->getMaskValue(lane) == static_cast<int>(lane)) continue;
      if (shuffle->getMaskValue(lane) < static_cast<int>(count_of(merge->getType()))) return false;
    }
    for (unsigned lane = 0; lane < count_of(merge->getType()); ++lane) {
      if (shuffle->getMaskValue(lane) == static_cast<int>(lane)) continue;
      parts.store_lane(parts.builder().getInt32(lane), parts.builder().CreateExtractElement(merge, lane));
    }
  } else {
    parts.store_lane(merge->getOperand(2), merge->getOperand(1));
  }
  replace(*old, nullptr);
  return true;
}

// Null unless the load is only there to have lanes picked from it.
Value* split_lane_load(LoadInst& load) {
  if (!load.getType()->isVectorTy() || !load.hasOneUse()) return nullptr;
  Parts parts(load);
  IRBuilder<>& builder = parts.builder();
  Value* whole = Constant::getNullValue(load.getType());
  const auto add = [&](Value* lane) { whole = builder.CreateInsertElement(whole, parts.load_lane(lane), lane); };
  if (auto* pick = dyn_cast<ExtractElementInst>(load.user_back())) {
    // Clang computes the index after the load, but the language leaves that order open.
    builder.SetInsertPoint(pick);
    builder.SetCurrentDebugLocation(load.getDebugLoc());
    add(pick->getIndexOperand());
    return whole;
  }
  auto* shuffle = dyn_cast<ShuffleVectorInst>(load.user_back());
  if (shuffle == nullptr || shuffle->getOperand(0) != &load || !isa<UndefValue>(shuffle->getOperand(1))) return nullptr;
  for (unsigned lane = 0; lane < count_of(load.getType()); ++lane) {
    if (is_contained(shuffle->getShuffleMask(), static_cast<int>(lane))) add(builder.getInt32(lane));
  }
  return whole;
}

}  // namespace

void split_accesses(Function& function) {
  for (StoreInst* store : instructions_of<StoreInst>(function)) {
    if (!is_compound(store->getValueOperand()->getType())) continue;
    if (!split_lane_store(*store)) Parts(*store).store(store->getValueOperand());
    store->eraseFromParent();
  }
  for (LoadInst* load : instructions_of<LoadInst>(function)) {
    if (!is_compound(load->getType())) continue;
    Value* lanes = split_lane_load(*load);
    replace(*load, lanes != nullptr ? lanes : Parts(*load).load(load->getType()));
  }
}

}  // namespace gpubmc::frontend
