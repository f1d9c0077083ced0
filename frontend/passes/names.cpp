// A report calls allocated memory by the pointer that the program first keeps it in: `cells`, or `grid.cells`.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// These return the memory through their first argument.
constexpr std::array kIndirectAllocators{"cudaMalloc",      "cudaMallocManaged", "cudaMallocHost", "cudaHostAlloc",
                                         "cudaMallocPitch", "cudaMallocAsync",   "posix_memalign"};
constexpr std::array kAllocators{"malloc", "calloc", "realloc", "aligned_alloc"};

// Something in memory that the source has a name for.
struct Place {
  DIVariable* root = nullptr;
  std::string name;
  DIType* type = nullptr;
};

DIType* stripped(DIType* type) {
  while (auto* derived = dyn_cast_or_null<DIDerivedType>(type)) {
    if (!is_contained(
            {dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_volatile_type, dwarf::DW_TAG_restrict_type},
            derived->getTag()))
      break;
    type = derived->getBaseType();
  }
  return type;
}

Place variable_at(Value* address) {
  DIVariable* variable = nullptr;
  if (auto* local = dyn_cast<AllocaInst>(address))
    variable = cast_or_null<DIVariable>(local->getMetadata(kVariableTag));
  SmallVector<DIGlobalVariableExpression*> records;
  if (auto* global = dyn_cast<GlobalVariable>(address)) global->getDebugInfo(records);
  if (!records.empty()) variable = records.front()->getVariable();
  return variable != nullptr ? Place{variable, variable->getName().str(), stripped(variable->getType())} : Place{};
}

Place part_of(Place whole, uint64_t offset) {
  const auto* composite = dyn_cast_or_null<DICompositeType>(whole.type);
  if (composite == nullptr) return whole;
  if (composite->getTag() == dwarf::DW_TAG_array_type)
    return {whole.root, whole.name + "[]", stripped(composite->getBaseType())};
  for (DINode* node : composite->getElements()) {
    auto* member = dyn_cast<DIDerivedType>(node);
    if (member == nullptr || member->getTag() != dwarf::DW_TAG_member || member->isStaticMember() ||
        member->getOffsetInBits() != offset * 8)
      continue;
    return {whole.root, (whole.name == "this" ? "" : whole.name + ".") + member->getName().str(),
            stripped(member->getBaseType())};
  }
  return {};
}

Place place_at(Value* address) {
  if (auto* cast = dyn_cast<AddrSpaceCastOperator>(address)) return place_at(cast->getPointerOperand());
  if (auto* load = dyn_cast<LoadInst>(address)) {
    Place pointer = place_at(load->getPointerOperand());
    const auto* type = dyn_cast_or_null<DIDerivedType>(pointer.type);
    return type != nullptr ? Place{pointer.root, pointer.name, stripped(type->getBaseType())} : Place{};
  }
  auto* element = dyn_cast<GetElementPtrInst>(address);
  if (element == nullptr) return variable_at(address);
  Place whole = place_at(element->getPointerOperand());
  if (element->getNumIndices() == 1) return {whole.root, whole.name + "[]", whole.type};
  APInt offset(element->getDataLayout().getIndexTypeSizeInBits(element->getType()), 0);
  const bool is_field = element->getSourceElementType()->isStructTy();
  if (is_field && !element->accumulateConstantOffset(element->getDataLayout(), offset)) return {};
  return part_of(std::move(whole), offset.getZExtValue());
}

Value* destination_of(CallInst& call) {
  const Function* callee = callee_of(call);
  if (callee == nullptr || call.arg_empty()) return nullptr;
  const StringRef name = base_name(*callee);
  if (is_contained(kIndirectAllocators, name)) return call.getArgOperand(0);
  if (!is_contained(kAllocators, name) && !name.starts_with("_Znwm") && !name.starts_with("_Znam")) return nullptr;
  for (User* user : call.users()) {
    auto* store = dyn_cast<StoreInst>(user);
    if (store != nullptr && store->getValueOperand() == &call) return store->getPointerOperand();
  }
  return nullptr;
}

}  // namespace

void name_allocations(Function& function) {
  for (CallInst* call : instructions_of<CallInst>(function)) {
    Value* destination = call->getDebugLoc() ? destination_of(*call) : nullptr;
    const Place place = destination != nullptr ? place_at(destination) : Place{};
    if (place.root == nullptr || place.name.starts_with("__")) continue;
    const DILocation* at = call->getDebugLoc();
    call->setMetadata(kVariableTag, DILocalVariable::get(call->getContext(), at->getScope(), place.name, at->getFile(),
                                                         at->getLine(), place.type, 0, DINode::FlagZero, 0, nullptr));
  }
}

}  // namespace gpubmc::frontend
