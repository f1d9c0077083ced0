#include "frontend/ptx_file/source_types.hpp"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/MemoryBuffer.h>

#include <set>

namespace gpubmc::frontend::ptx_file {
using namespace llvm;
using namespace llvm::dwarf;
namespace {

uint64_t number(const DWARFDie& entry, dwarf::Attribute attribute) { return toUnsigned(entry.find(attribute), 0); }
StringRef name_of(const DWARFDie& entry) { return entry.getShortName(); }

// DWARF 2 gives it as an expression that adds a constant.
uint64_t offset_of(const DWARFDie& member) {
  const std::optional<ArrayRef<uint8_t>> block = toBlock(member.find(DW_AT_data_member_location));
  if (!block) return number(member, DW_AT_data_member_location);
  return block->size() > 1 ? decodeULEB128(block->data() + 1, nullptr, block->end()) : 0;
}

class Converter {
 public:
  explicit Converter(DIBuilder& builder) : builder_(builder) {}

  void collect(const DWARFDie& entry, const std::set<std::string>& wanted, SourceTypes& all) {
    const StringRef linkage = entry.getLinkageName();
    const std::string symbol = (linkage.empty() ? name_of(entry) : linkage).str();
    if (wanted.contains(symbol) && entry.getTag() == DW_TAG_variable &&
        (!linkage.empty() || entry.find(DW_AT_external)))
      all.variables[symbol] = {name_of(entry).str(), type_of(entry)};
    if (wanted.contains(symbol) && entry.getTag() == DW_TAG_subprogram && entry.find(DW_AT_low_pc)) {
      std::vector<SourceName>& parameters = all.parameters[symbol] = {};
      for (const DWARFDie& child : entry.children()) {
        if (child.getTag() == DW_TAG_formal_parameter) parameters.push_back({name_of(child).str(), type_of(child)});
      }
    }
    for (const DWARFDie& child : entry.children()) collect(child, wanted, all);
  }

 private:
  DIType* type_of(const DWARFDie& owner) {
    const std::optional<DWARFFormValue> reference = owner.findRecursively(DW_AT_type);
    const DWARFDie entry = reference ? owner.getAttributeValueAsReferencedDie(*reference) : DWARFDie();
    if (!entry) return nullptr;
    if (const auto known = types_.find(entry.getOffset()); known != types_.end()) return known->second;
    DIType* type = convert(entry);
    return types_[entry.getOffset()] = type;
  }

  DIType* convert(const DWARFDie& entry) {
    const uint64_t bits = 8 * number(entry, DW_AT_byte_size);
    switch (entry.getTag()) {
      case DW_TAG_base_type: return builder_.createBasicType(name_of(entry), bits, number(entry, DW_AT_encoding));
      case DW_TAG_enumeration_type: return builder_.createBasicType(name_of(entry), bits, DW_ATE_signed);
      case DW_TAG_pointer_type:
      case DW_TAG_reference_type: return builder_.createPointerType(type_of(entry), 64);
      case DW_TAG_typedef: return builder_.createTypedef(type_of(entry), name_of(entry), nullptr, 0, nullptr);
      case DW_TAG_const_type:
      case DW_TAG_volatile_type:
      case DW_TAG_restrict_type: return builder_.createQualifiedType(entry.getTag(), type_of(entry));
      case DW_TAG_array_type: return array(entry);
      case DW_TAG_structure_type:
      case DW_TAG_class_type:
      case DW_TAG_union_type: return record(entry, bits);
      default: return nullptr;
    }
  }

  DIType* array(const DWARFDie& entry) {
    SmallVector<Metadata*> ranges;
    for (const DWARFDie& range : entry.children()) {
      const uint64_t count =
          range.find(DW_AT_upper_bound) ? number(range, DW_AT_upper_bound) + 1 : number(range, DW_AT_count);
      ranges.push_back(builder_.getOrCreateSubrange(0, static_cast<int64_t>(count)));
    }
    return builder_.createArrayType(0, 0, type_of(entry), builder_.getOrCreateArray(ranges));
  }

  // It is known before its members are, which may point back to it.
  DIType* record(const DWARFDie& entry, uint64_t bits) {
    DICompositeType* type = MDNode::replaceWithDistinct(TempDICompositeType(builder_.createReplaceableCompositeType(
        DW_TAG_structure_type, name_of(entry), nullptr, nullptr, 0, 0, bits, 0, DINode::FlagZero)));
    types_[entry.getOffset()] = type;
    SmallVector<Metadata*> members;
    for (const DWARFDie& member : entry.children()) {
      if (!is_contained({DW_TAG_member, DW_TAG_inheritance}, member.getTag()) || member.find(DW_AT_declaration))
        continue;
      const uint64_t offset = 8 * offset_of(member);
      // nvcc makes a member of each base class.
      const StringRef name = name_of(member).starts_with("__b_") ? "" : name_of(member);
      if (const uint64_t width = number(member, DW_AT_bit_size); width != 0) {
        const uint64_t first = offset + 8 * number(member, DW_AT_byte_size) - number(member, DW_AT_bit_offset) - width;
        members.push_back(
            builder_.createBitFieldMemberType(type, name, nullptr, 0, width, first, offset, {}, type_of(member)));
      } else {
        members.push_back(builder_.createMemberType(type, name, nullptr, 0, 0, 0, offset, {}, type_of(member)));
      }
    }
    type->replaceElements(builder_.getOrCreateArray(members));
    return type;
  }

  DIBuilder& builder_;
  std::map<uint64_t, DIType*> types_;  // by the offsets of their entries
};

}  // namespace

SourceTypes source_types_of(const File& file, DIBuilder& builder) {
  StringMap<std::unique_ptr<MemoryBuffer>> sections;
  for (const auto& [name, section] : file.sections) {
    if (is_contained({".debug_info", ".debug_abbrev", ".debug_str"}, name))
      sections[name.substr(1)] = MemoryBuffer::getMemBuffer(section.bytes, name, false);
  }
  std::set<std::string> wanted;
  for (const Variable& variable : file.variables) wanted.insert(variable.name);
  for (const Function& function : file.functions) {
    if (function.is_kernel) wanted.insert(function.name);
    for (const Variable& variable : function.variables) wanted.insert(variable.name);
  }
  const auto ignore = [](Error error) { consumeError(std::move(error)); };
  const std::unique_ptr<DWARFContext> context = DWARFContext::create(sections, sizeof(uint64_t), true, ignore, ignore);
  SourceTypes all;
  Converter converter(builder);
  for (const std::unique_ptr<DWARFUnit>& unit : context->compile_units()) {
    if (const DWARFDie root = unit->getUnitDIE(/*ExtractUnitDIEOnly=*/false)) converter.collect(root, wanted, all);
  }
  return all;
}

}  // namespace gpubmc::frontend::ptx_file
