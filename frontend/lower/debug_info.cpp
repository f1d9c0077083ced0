#include "frontend/lower/debug_info.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>

#include <filesystem>

#include "frontend/markers.hpp"
#include "frontend/salvage.hpp"
#include "frontend/toolkit.hpp"

namespace gpubmc::frontend {
namespace {

namespace dwarf = llvm::dwarf;

// IR that was compiled elsewhere names its files relative to that folder.
std::string path_of(const llvm::DIFile& file) {
  llvm::StringRef name = file.getFilename();
  const llvm::StringRef folder = file.getDirectory();
  std::error_code ignored;
  if (folder.empty() || folder == "." || folder == std::filesystem::current_path(ignored).string()) return name.str();
  return (std::filesystem::path(folder.str()) / name.str()).string();
}

Type::Kind kind_of(const llvm::DIBasicType& type) {
  switch (type.getEncoding()) {
    case dwarf::DW_ATE_float: return Type::Kind::Float;
    case dwarf::DW_ATE_signed:
    case dwarf::DW_ATE_signed_char: return Type::Kind::Signed;
    default: return Type::Kind::Unsigned;
  }
}

bool is_pointer(const llvm::DIType& type) {
  return llvm::is_contained(
      {dwarf::DW_TAG_pointer_type, dwarf::DW_TAG_reference_type, dwarf::DW_TAG_rvalue_reference_type}, type.getTag());
}

}  // namespace

std::string source_name(const llvm::DISubprogram& function) {
  return function.getName().empty() ? readable_name(function.getLinkageName()) : function.getName().str();
}

SiteId DebugInfo::add_site(const llvm::DIFile* file, Site site) {
  if (file != nullptr) {
    const auto [known, is_new] = paths_.try_emplace(file);
    auto& [path, is_users] = known->second;
    if (is_new) {
      path = path_of(*file);
      is_users = !is_library_file(path) && !is_cutlass_file(path);
    }
    site.file = path;
    site.is_user = is_users;
  }
  site.is_user &= file != nullptr && site.line != 0;
  source_.sites.push_back(std::move(site));
  return make_id<SiteId>(source_.sites.size() - 1);
}

SiteId DebugInfo::site(const llvm::DILocation* location) {
  if (location == nullptr) return kNone<SiteId>;
  if (const auto known = sites_.find(location); known != sites_.end()) return known->second;
  const SiteId id = add_site(location->getFile(), {.line = location->getLine(),
                                                   .column = location->getColumn(),
                                                   .function = source_name(*location->getScope()->getSubprogram()),
                                                   .inlined_at = site(location->getInlinedAt())});
  return sites_[location] = id;
}

SiteId DebugInfo::site(const llvm::DISubprogram* function) {
  if (function == nullptr) return kNone<SiteId>;
  return add_site(function->getFile(), {.line = function->getLine(), .column = 1, .function = source_name(*function)});
}

TypeId DebugInfo::add(Type type) {
  source_.types.push_back(std::move(type));
  return make_id<TypeId>(source_.types.size() - 1);
}

VariableId DebugInfo::add(Variable variable) {
  source_.variables.push_back(std::move(variable));
  return make_id<VariableId>(source_.variables.size() - 1);
}

TypeId DebugInfo::array_of(TypeId element, uint64_t bytes) {
  if (element == kNone<TypeId> || source_[element].size == 0) element = add(Type{.size = 1});
  return add(Type{.kind = Type::Kind::Array, .size = bytes, .element = element});
}

TypeId DebugInfo::array(const llvm::DICompositeType& array) {
  TypeId result = type(array.getBaseType());
  const llvm::DINodeArray ranges = array.getElements();
  for (unsigned at = ranges.size(); at-- > 0 && result != kNone<TypeId>;) {
    const auto* range = llvm::dyn_cast<llvm::DISubrange>(ranges[at]);
    const auto* count = range != nullptr ? range->getCount().dyn_cast<llvm::ConstantInt*>() : nullptr;
    const uint64_t bytes = count != nullptr && !count->isNegative() ? count->getZExtValue() * source_[result].size : 0;
    // A vector of three takes the room of four.
    result = array_of(result, array.isVector() ? array.getSizeInBits() / 8 : bytes);
  }
  return result;
}

TypeId DebugInfo::record(const llvm::DICompositeType& record) {
  // It is known before its fields are, which may point back to it.
  const TypeId id = add(Type{.kind = Type::Kind::Struct, .size = record.getSizeInBits() / 8});
  types_[&record] = id;
  if (llvm::is_contained({"CUstream_st", "CUevent_st", "cublasContext"}, record.getName()))
    runtime_types_.emplace_back(id, record.getName() == "CUstream_st" ? RuntimeHandle::Stream : RuntimeHandle::Other);
  const bool is_opaque = record.getName().contains("atomic") && is_library_file(record.getFilename());
  for (const llvm::DINode* node : record.getElements()) {
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(node);
    if (member == nullptr || member->isStaticMember() || member->isVirtual()) continue;
    if (member->getTag() != dwarf::DW_TAG_member && member->getTag() != dwarf::DW_TAG_inheritance) continue;
    Type::Field field{is_opaque ? "" : member->getName().str(), member->getOffsetInBits() / 8,
                      type(member->getBaseType())};
    if (field.type == kNone<TypeId>) continue;
    if (member->isBitField()) {
      field.first_bit = member->getOffsetInBits() % 8;
      field.bits = member->getSizeInBits();
    }
    const Type& inner = source_[field.type];
    if (member->getTag() == dwarf::DW_TAG_inheritance && inner.fields.empty()) continue;
    source_.types[index(id)].fields.push_back(std::move(field));
  }
  return id;
}

std::optional<RuntimeHandle> DebugInfo::runtime_handle(TypeId type) const {
  for (const auto& [pointee, handle] : runtime_types_) {
    if (source_[type].kind == Type::Kind::Pointer && source_[type].element == pointee) return handle;
  }
  return std::nullopt;
}

std::optional<TypeId> DebugInfo::handle_type(const llvm::DIType& type) {
  const auto* pointer = is_pointer(type) ? llvm::dyn_cast<llvm::DIDerivedType>(&type) : nullptr;
  const llvm::DIType* pointee = pointer != nullptr ? pointer->getBaseType() : nullptr;
  const llvm::StringRef opaque = pointee != nullptr && pointee->isForwardDecl() ? pointee->getName() : "";
  if (opaque == "opencl_sampler_t") return add(Type{.size = 8});
  const bool is_opencl = opaque.starts_with("opencl_image");
  if (!is_opencl && !(llvm::is_contained({"cudaTextureObject_t", "cudaSurfaceObject_t"}, type.getName()) &&
                      is_library_file(type.getFilename())))
    return std::nullopt;
  const TypeId word = add(Type{.kind = Type::Kind::Signed, .size = 4});
  const TypeId id = add(Type{.kind = Type::Kind::Pointer, .size = 8, .element = is_opencl ? array_of(word, 16) : word});
  images_.push_back(id);
  return id;
}

TypeId DebugInfo::type(const llvm::DIType* type) {
  if (type == nullptr) return kNone<TypeId>;
  if (const auto known = types_.find(type); known != types_.end()) return known->second;
  TypeId id = kNone<TypeId>;
  if (const std::optional<TypeId> handle = handle_type(*type)) {
    id = *handle;
  } else if (const auto* basic = llvm::dyn_cast<llvm::DIBasicType>(type)) {
    id = add(
        Type{.kind = kind_of(*basic), .size = basic->getSizeInBits() / 8, .is_bfloat = basic->getName() == "__bf16"});
    if (basic->getEncoding() == dwarf::DW_ATE_boolean) bools_.push_back(id);
  } else if (const auto* derived = llvm::dyn_cast<llvm::DIDerivedType>(type)) {
    id = this->type(derived->getBaseType());
    if (is_pointer(*type)) id = add(Type{.kind = Type::Kind::Pointer, .size = 8, .element = id});
  } else if (const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type)) {
    if (type->getTag() == dwarf::DW_TAG_enumeration_type) {
      id = add(Type{.kind = Type::Kind::Signed, .size = type->getSizeInBits() / 8});
    } else {
      id = type->getTag() == dwarf::DW_TAG_array_type ? array(*composite) : record(*composite);
    }
  }
  return types_[type] = id;
}

TypeId DebugInfo::type(llvm::Type* type, const llvm::DataLayout& layout) {
  if (type == nullptr || !type->isSized()) return kNone<TypeId>;
  Type result{.kind = Type::Kind::Signed, .size = layout.getTypeAllocSize(type)};
  if (type->isArrayTy() || type->isVectorTy())
    return array_of(this->type(type->getContainedType(0), layout), result.size);
  if (type->isFloatingPointTy()) result.kind = Type::Kind::Float;
  result.is_bfloat = type->isBFloatTy();
  if (type->isPointerTy()) result.kind = Type::Kind::Pointer;
  if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    result.kind = Type::Kind::Struct;
    for (unsigned at = 0; at < record->getNumElements(); ++at) {
      result.fields.push_back({std::to_string(at), layout.getStructLayout(record)->getElementOffset(at),
                               this->type(record->getElementType(at), layout)});
    }
  }
  return add(std::move(result));
}

VariableId DebugInfo::variable(const llvm::DIVariable& variable) {
  if (const auto known = variables_.find(&variable); known != variables_.end()) return known->second;
  const SiteId site = add_site(variable.getFile(), {.line = variable.getLine(), .column = 1});
  const std::string name = variable.getName().empty() ? "an unnamed variable" : variable.getName().str();
  return variables_[&variable] = add(Variable{name, type(variable.getType()), site});
}

VariableId DebugInfo::pointee(const llvm::DIVariable& pointer) {
  Variable named = source_[variable(pointer)];
  if (named.type == kNone<TypeId> || source_[named.type].kind != Type::Kind::Pointer) return kNone<VariableId>;
  named.type = array_of(source_[named.type].element);
  return add(std::move(named));
}

}  // namespace gpubmc::frontend
