// Follows an offset down through a variable's type, one array index or member at a time.
#include "report/explain/element_names.hpp"

#include <fmt/format.h>

namespace gpubmc::report {
namespace {

bool holds(const Type& type, int64_t offset, uint64_t size) {
  if (type.kind == Type::Kind::Array && type.size == 0) return offset >= 0;
  return offset >= 0 && size <= type.size && static_cast<uint64_t>(offset) <= type.size - size;
}

Element whole_or_part(const SourceMap& source, TypeId type, int64_t offset, uint64_t size) {
  if (offset == 0 && size == source[type].size) return {.type = type};
  return {.part = offset};
}

Element in_array(const SourceMap& source, TypeId array, int64_t offset, uint64_t size) {
  const TypeId type = source[array].element;
  const auto stride = static_cast<int64_t>(type == kNone<TypeId> ? 0 : source[type].size);
  if (stride <= 0) return whole_or_part(source, array, offset, size);
  const int64_t position = offset / stride - (offset % stride < 0 ? 1 : 0);
  const int64_t within = (offset % stride + stride) % stride;
  if (within == 0 && size > source[type].size && size % stride == 0) {
    return {.path = fmt::format("[{}..{}]", position, static_cast<int64_t>(position + size / stride - 1))};
  }
  Element element = element_at(source, type, within, size);
  element.path.insert(0, fmt::format("[{}]", position));
  return element;
}

// Of a union's members, one that fits exactly is the likeliest to have been meant.
Element in_struct(const SourceMap& source, TypeId record, int64_t offset, uint64_t size) {
  std::optional<Element> best;
  for (const Type::Field& field : source[record].fields) {
    const auto within = static_cast<int64_t>(offset - field.offset);
    if (field.type == kNone<TypeId> || !holds(source[field.type], within, size)) continue;
    Element element = element_at(source, field.type, within, size);
    if (!field.name.empty()) element.path.insert(0, "." + field.name);
    if (element.type != kNone<TypeId>) return element;
    if (!best) best = element;
  }
  return best.value_or(whole_or_part(source, record, offset, size));
}

}  // namespace

Element element_at(const SourceMap& source, TypeId type, int64_t offset, uint64_t size) {
  if (type == kNone<TypeId>) return {.part = offset};
  if (source[type].kind == Type::Kind::Array) return in_array(source, type, offset, size);
  if (source[type].kind == Type::Kind::Struct) return in_struct(source, type, offset, size);
  return whole_or_part(source, type, offset, size);
}

}  // namespace gpubmc::report
