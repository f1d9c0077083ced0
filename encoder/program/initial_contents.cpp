#include "encoder/program/initial_contents.hpp"

#include <algorithm>
#include <bit>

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

// The element that has the byte at this offset.
Term element_at(Terms& terms, ObjectId object, const Pattern& pattern, Term offset) {
  const unsigned width = 8 * pattern.size;
  const auto constant = [&](uint64_t value) { return Term::constant(value, width); };
  Term ordinal = constant(0);
  if (pattern.kind == Pattern::Kind::Iota) {
    ordinal = terms.resize(terms.apply(Op::LShr, offset, Term::constant(std::countr_zero(pattern.size), 64)), width);
  } else if (!pattern.is_fixed()) {
    const Term start = terms.apply(Op::And, offset, Term::constant(0 - uint64_t{pattern.size}, 64));
    ordinal = terms.ordinal(object, start, constant(pattern.span), pattern.kind == Pattern::Kind::Distinct);
  }
  const Term value = ordinal.plus(pattern.low);
  if (pattern.gap == 0) return value;
  return terms.select(terms.apply(Op::Ule, ordinal, constant(pattern.before_gap)), value, value.plus(pattern.gap));
}

Term read_pattern(Terms& terms, ObjectId object, const Pattern& pattern, const Extent& extent) {
  const unsigned piece = std::min(extent.alignment, pattern.size);
  Term value;
  for (unsigned at = 0; at < extent.size; at += piece) {
    const Term offset = extent.offset.plus(at);
    Term part = element_at(terms, object, pattern, offset);
    if (piece < pattern.size)
      part = bytes_of(terms, part, terms.apply(Op::And, offset, Term::constant(pattern.size - 1, 64)), piece);
    value = at == 0 ? part : terms.concat(part, value);
  }
  return value;
}

}  // namespace

Term InitialContents::read(Terms& terms, const Extent& extent) const {
  const unsigned width = 8 * extent.size;
  if (pattern != nullptr) return read_pattern(terms, object, *pattern, extent);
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
