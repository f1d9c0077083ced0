// The bytes that an access touches, at an offset that may be symbolic.
#pragma once

#include "encoder/terms/valuation.hpp"

namespace gpubmc::encoder {

// Both ends are included. The default is empty.
struct ByteRange {
  int64_t first = INT64_MAX;
  int64_t last = INT64_MIN;

  static constexpr ByteRange everything() { return {INT64_MIN, INT64_MAX}; }
  bool meets(const ByteRange& other) const { return first <= other.last && other.first <= last; }
  void include(const ByteRange& other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
  uint64_t span() const { return static_cast<uint64_t>(last) - static_cast<uint64_t>(first); }
};

struct Extent {
  Term offset;
  ByteRange range;  // holds its bytes whenever the access is made
  uint8_t size = 0;
  uint8_t alignment = 1;  // that the offset is known to have; at most the size

  bool same_as(const Extent& other) const { return offset == other.offset && size == other.size; }
};

Extent concrete_extent(int64_t offset, unsigned size);
// `size` bytes of it, from its byte `from` on. They must be aligned.
Extent piece_of(const Extent& whole, unsigned from, unsigned size);
Term overlap(Terms& terms, const Extent& a, const Extent& b);
bool share_a_byte(Valuation& model, const Extent& a, const Extent& b);

// The `size` bytes of a written value from byte `from`, a 64-bit term, on.
Term bytes_of(Terms& terms, Term value, Term from, unsigned size);

}  // namespace gpubmc::encoder
