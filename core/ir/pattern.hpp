// What is known of each element of a buffer whose contents are not listed. An element is chosen by its *ordinal*, a
// number from 0 to `span`, so that whatever an engine or a witness picks stands for a value that is allowed.
#pragma once

#include <cstdint>

namespace gpubmc {

struct Pattern {
  enum class Kind : uint8_t {
    Range,     // each element has any ordinal
    Distinct,  // there are `span` + 1 elements, and no two have the same ordinal
    Iota,      // the ordinal of an element is its index
  };
  Kind kind = Kind::Range;
  uint8_t size = 1;  // of an element: 1, 2, 4 or 8 bytes
  uint64_t low = 0;  // the value of ordinal 0. The others follow it, wrapping
  uint64_t span = 0;
  // The values skip `gap` after this ordinal, as the bits of floats do between the two signs.
  uint64_t before_gap = 0;
  uint64_t gap = 0;

  // It leaves nothing to choose.
  constexpr bool is_fixed() const { return kind == Kind::Iota || span == 0; }
  // Only the low `size` bytes count.
  constexpr uint64_t value_of(uint64_t ordinal) const { return low + ordinal + (ordinal > before_gap ? gap : 0); }
  // The offset of the element that has this byte.
  constexpr int64_t start_of(int64_t offset) const { return offset & -int64_t{size}; }
};

}  // namespace gpubmc
