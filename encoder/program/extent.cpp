#include "encoder/program/extent.hpp"

#include <bit>

namespace gpubmc::encoder {

Extent concrete_extent(int64_t offset, unsigned size) {
  const auto alignment = static_cast<uint8_t>(1U << std::countr_zero(static_cast<uint64_t>(offset) | size));
  return {Term::constant(static_cast<uint64_t>(offset), 64),
          {offset, offset + (size - 1)},
          static_cast<uint8_t>(size),
          alignment};
}

Extent piece_of(const Extent& whole, unsigned from, unsigned size) {
  const auto bytes = static_cast<uint8_t>(size);
  const ByteRange range{whole.range.first + from, whole.range.last - (whole.size - from - size)};
  return {whole.offset.plus(from), range, bytes, bytes};
}

Term overlap(Terms& terms, const Extent& a, const Extent& b) {
  if (!a.range.meets(b.range)) return kFalse;
  if (a.size == b.size && a.alignment == a.size && b.alignment == b.size) return terms.equal(a.offset, b.offset);
  const Term gap = terms.apply(Op::Sub, a.offset, b.offset).plus(a.size - 1);
  return terms.apply(Op::Ult, gap, Term::constant(a.size + b.size - 1, 64));
}

bool share_a_byte(Valuation& model, const Extent& a, const Extent& b) {
  const uint64_t gap = model[a.offset] - model[b.offset];
  return gap < b.size || 0 - gap < a.size;
}

Term bytes_of(Terms& terms, Term value, Term from, unsigned size) {
  if (value.width == 8 * size) return value;
  if (from.is_constant() && from.addend <= value.width / 8 - size)
    return terms.extract(value, 8 * from.addend, 8 * size);
  const Term bits = terms.apply(Op::Mul, terms.resize(from, value.width), Term::constant(8, value.width));
  return terms.extract(terms.apply(Op::LShr, value, bits), 0, 8 * size);
}

}  // namespace gpubmc::encoder
