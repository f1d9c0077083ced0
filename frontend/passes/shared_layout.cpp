#include "frontend/passes/shared_layout.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "frontend/kernels.hpp"
#include "frontend/markers.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

constexpr unsigned kShared = 3;  // the address space
constexpr unsigned kDescriptorAddressBits = 18;
constexpr uint64_t kMostBlockBytes = uint64_t{227} << 10;
constexpr uint64_t kWidestWindow = uint64_t{1} << 20;
// The longest period of a swizzle. A variable at a multiple of it has the low bits of its offsets in its addresses.
constexpr uint64_t kSwizzlePeriod = 1024;
constexpr uint64_t kLeastAlignment = 16;

using Variables = SmallVector<GlobalVariable*>;

SetVector<Constant*> reached_from(llvm::Function& kernel) {
  SetVector<Constant*> reached;
  reached.insert(&kernel);
  const auto reach_operands = [&](User& user) {
    for (Value* operand : user.operand_values()) {
      if (isa<GlobalValue, ConstantExpr, ConstantAggregate>(operand)) reached.insert(cast<Constant>(operand));
    }
  };
  size_t visited = 0;
  while (visited < reached.size()) {
    Constant* next = reached[visited++];
    if (auto* function = dyn_cast<llvm::Function>(next)) {
      for_each(instructions(*function), reach_operands);
    } else {
      reach_operands(*next);
    }
  }
  return reached;
}

// The bits that the addresses must fit in, whether they have ranks, and the variables. Null if nothing constrains them.
MDNode* plan_of(Module& module, const SetVector<Constant*>& reached) {
  bool has_ranks = false;
  bool has_descriptors = false;
  for (const Constant* constant : reached) {
    const auto* function = dyn_cast<llvm::Function>(constant);
    if (function == nullptr) continue;
    has_ranks = has_ranks || function->hasMetadata(kClusterAddressesTag) || marker_of(*function) == Marker::InBlock;
    has_descriptors = has_descriptors || function->hasMetadata(kDescriptorsTag);
  }
  if (!has_ranks && !has_descriptors) return nullptr;
  IRBuilder<> builder(module.getContext());
  SmallVector<Metadata*> plan{
      ConstantAsMetadata::get(builder.getInt32(has_descriptors ? kDescriptorAddressBits : kBlockAddressBits)),
      ConstantAsMetadata::get(builder.getInt1(has_ranks))};
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == kShared && reached.contains(&variable) &&
        !variable.getName().contains("__gpubmc_"))
      plan.push_back(ConstantAsMetadata::get(&variable));
  }
  return MDNode::get(module.getContext(), plan);
}

// With all 32 bits to spend, a variable's place in the module decides its window.
SharedLayout spacious_layout(llvm::Function& function) {
  SmallPtrSet<const Value*, 8> used;
  for (llvm::Instruction& instruction : instructions(function)) {
    for (const Value* operand : instruction.operand_values()) {
      if (isa<Constant>(operand) && operand->getType()->isPointerTy()) used.insert(getUnderlyingObject(operand, 0));
    }
  }
  SharedLayout layout{{{.end = kWidestWindow}}};
  uint64_t begin = 0;
  for (GlobalVariable& variable : function.getParent()->globals()) {
    if (variable.getAddressSpace() != kShared) continue;
    begin += kWidestWindow;
    if (used.contains(&variable) && isUInt<32>(begin))
      layout.windows.push_back({&variable, begin, begin + kWidestWindow / 2, begin + kWidestWindow});
  }
  return layout;
}

// The variables with `margin` bytes on both sides of each. Dynamic shared memory, which is last, may have all that the
// others leave of a block's.
std::vector<SharedWindow> packed(const Variables& variables, uint64_t margin, uint64_t least_alignment) {
  std::vector<SharedWindow> windows{{.end = kLeastAlignment + margin}};
  uint64_t bytes_left = kMostBlockBytes;
  for (GlobalVariable* variable : variables) {
    const DataLayout& layout = variable->getDataLayout();
    const uint64_t size = variable->isDeclaration() ? bytes_left : layout.getTypeAllocSize(variable->getValueType());
    bytes_left -= std::min(size, bytes_left);
    const uint64_t alignment = std::max(variable->getPointerAlignment(layout).value(),
                                        std::clamp(PowerOf2Ceil(size), least_alignment, kSwizzlePeriod));
    const uint64_t begin = windows.back().end;
    const uint64_t base = alignTo(begin + margin, alignment);
    windows.push_back({variable, begin, base, base + size + margin});
  }
  return windows;
}

// As far apart as the bits allow.
std::vector<SharedWindow> spread(const Variables& variables, unsigned bits) {
  const uint64_t limit = uint64_t{1} << bits;
  for (uint64_t margin = kWidestWindow / 2;; margin /= 2) {
    std::vector<SharedWindow> windows =
        packed(variables, margin, margin >= kSwizzlePeriod / 2 ? kSwizzlePeriod : kLeastAlignment);
    if (windows.back().end <= limit || margin == 0) return windows;
  }
}

}  // namespace

void plan_shared_layouts(Module& module) {
  DenseMap<llvm::Function*, MDNode*> plans;
  MDNode* const conflict = MDNode::get(module.getContext(), {});
  for (const Kernel& kernel : kernels_of(module)) {
    const SetVector<Constant*> reached = reached_from(*kernel.function);
    MDNode* plan = plan_of(module, reached);
    for (Constant* constant : reached) {
      auto* function = dyn_cast<llvm::Function>(constant);
      if (function == nullptr || function->isDeclaration()) continue;
      if (MDNode*& known = plans.try_emplace(function, plan).first->second; known != plan) known = conflict;
    }
  }
  for (const auto [function, plan] : plans) function->setMetadata(kSharedLayoutTag, plan);
}

std::optional<SharedLayout> shared_layout_of(llvm::Function& function) {
  const MDNode* plan = function.getMetadata(kSharedLayoutTag);
  if (plan == nullptr) return spacious_layout(function);
  if (plan->getNumOperands() == 0) return std::nullopt;
  Variables variables;
  GlobalVariable* dynamic = nullptr;  // every such declaration names the same memory
  for (const MDOperand& operand : drop_begin(plan->operands(), 2)) {
    auto* variable = mdconst::dyn_extract_or_null<GlobalVariable>(operand);
    if (variable == nullptr) continue;
    if (!variable->isDeclaration()) {
      variables.push_back(variable);
    } else if (dynamic == nullptr) {
      dynamic = variable;
    }
  }
  if (dynamic != nullptr) variables.push_back(dynamic);
  const auto number = [&](unsigned at) { return mdconst::extract<ConstantInt>(plan->getOperand(at))->getZExtValue(); };
  return SharedLayout{spread(variables, number(0)), number(1) != 0};
}

}  // namespace gpubmc::frontend
