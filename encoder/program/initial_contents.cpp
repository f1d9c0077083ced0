#include "encoder/program/initial_contents.hpp"

#include <algorithm>

namespace gpubmc::encoder {
namespace {

Term constant_at(std::span<const uint8_t> bytes, int64_t offset, unsigned size) {
  uint64_t value = 0;
  for (unsigned at = 0; at < size; ++at) {
    const uint64_t position = static_cast<uint64_t>(offset) + at;
    if (position < bytes.size()) value |= uint64_t{bytes[position]} << 8 * at;
  }
  return Term::constant(value, 8 * size);
}

}  // namespace

Term InitialContents::read(Terms& terms, const Extent& extent) const {
  const unsigned width = 8 * extent.size;
  if (unknown) return terms.initial(object, extent.offset, width);
  if (extent.offset.is_constant()) return constant_at(bytes, extent.range.first, extent.size);
  const int64_t first = std::max<int64_t>(extent.range.first, -8);
  const int64_t last = std::min(extent.range.last, static_cast<int64_t>(bytes.size()) - 1);
  const auto table = [&terms, bytes = bytes, extent, width, first, last] {
    Term value = Term::constant(0, width);
    for (int64_t offset = first; offset <= last; offset += extent.alignment) {
      const Term entry = constant_at(bytes, offset, extent.size);
      if (entry.addend != 0)
        value = terms.select(terms.equal(extent.offset, concrete_extent(offset, 1).offset), entry, value);
    }
    return value;
  };
  return last < first || static_cast<size_t>(last - first) < size_t{max_alternatives} * extent.alignment
             ? table()
             : terms.deferred(width, table);
}

}  // namespace gpubmc::encoder
