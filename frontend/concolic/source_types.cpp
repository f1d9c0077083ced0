#include "frontend/concolic/source_types.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/GlobalVariable.h>

namespace gpubmc::frontend::concolic {
namespace {

namespace dwarf = llvm::dwarf;

bool is_reference(const llvm::DIType& type) {
  return type.getTag() == dwarf::DW_TAG_reference_type || type.getTag() == dwarf::DW_TAG_rvalue_reference_type;
}

bool is_pointer(const llvm::DIType& type) { return type.getTag() == dwarf::DW_TAG_pointer_type || is_reference(type); }

int64_t size_of(const llvm::DIType* type) {
  if (type == nullptr) return 0;
  return is_pointer(*type) ? 8 : static_cast<int64_t>(type->getSizeInBits() / 8);
}

std::optional<Member> descend(const llvm::DIType* type, int64_t offset, Member member);

std::optional<Member> in_array(const llvm::DIType* element, int64_t offset, Member member) {
  const int64_t size = size_of(element);
  if (size == 0) return std::nullopt;
  const int64_t inner = (offset % size + size) % size;
  member.path += "[" + std::to_string((offset - inner) / size) + "]";
  member.offset += offset - inner;
  return descend(element, inner, std::move(member));
}

std::optional<Member> in_record(const llvm::DICompositeType& record, int64_t offset, Member member) {
  if (record.getName() == "cudaDeviceProp") member.offset_in_device_properties = offset;
  for (const llvm::DINode* node : record.getElements()) {
    const auto* field = llvm::dyn_cast<llvm::DIDerivedType>(node);
    if (field == nullptr || field->isStaticMember() || field->isVirtual() || field->isBitField()) continue;
    if (field->getTag() != dwarf::DW_TAG_member && field->getTag() != dwarf::DW_TAG_inheritance) continue;
    const auto first = static_cast<int64_t>(field->getOffsetInBits() / 8);
    const llvm::DIType* type = bare(field->getBaseType());
    if (offset < first || offset >= first + size_of(type)) continue;
    Member inner = member;
    inner.offset += first;
    // The standard library's own names are of no use to a reader.
    if (!field->getName().empty() && !field->getName().starts_with("_M_")) inner.path += "." + field->getName().str();
    if (std::optional<Member> found = descend(type, offset - first, std::move(inner))) return found;
  }
  return std::nullopt;
}

std::optional<Member> descend(const llvm::DIType* type, int64_t offset, Member member) {
  const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type);
  if (composite != nullptr && type->getTag() == dwarf::DW_TAG_array_type)
    return in_array(bare(composite->getBaseType()), offset, std::move(member));
  if (composite != nullptr && type->getTag() != dwarf::DW_TAG_enumeration_type)
    return in_record(*composite, offset, std::move(member));
  if (size_of(type) == 0 || size_of(type) > 8) return std::nullopt;
  member.size = size_of(type);
  if (is_pointer(*type)) {
    member.kind = Input::Kind::IsNull;
    member.pointee = bare(llvm::cast<llvm::DIDerivedType>(type)->getBaseType());
    member.is_reference = is_reference(*type);
  } else if (const auto* basic = llvm::dyn_cast<llvm::DIBasicType>(type)) {
    if (basic->getEncoding() == dwarf::DW_ATE_float) member.kind = Input::Kind::Float;
    if (basic->getEncoding() == dwarf::DW_ATE_boolean) member.kind = Input::Kind::Choice;
  } else {
    member.kind = Input::Kind::Choice;
  }
  return member;
}

}  // namespace

const llvm::DIType* bare(const llvm::DIType* type) {
  while (type != nullptr && llvm::isa<llvm::DIDerivedType>(type) && !is_pointer(*type))
    type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
  return type;
}

std::optional<Member> member_at(const llvm::DIType* type, int64_t offset) {
  type = bare(type);
  if (type == nullptr) return std::nullopt;
  return offset >= 0 && offset < size_of(type) ? descend(type, offset, {}) : in_array(type, offset, {});
}

const llvm::DIVariable* variable_at(const llvm::Value& address) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&address)) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*> found;
    global->getDebugInfo(found);
    return found.empty() ? nullptr : found.front()->getVariable();
  }
  // NOLINTNEXTLINE(*-const-cast): the search changes nothing
  const auto records = llvm::findDVRDeclares(const_cast<llvm::Value*>(&address));
  return records.empty() ? nullptr : records.front()->getVariable();
}

}  // namespace gpubmc::frontend::concolic
