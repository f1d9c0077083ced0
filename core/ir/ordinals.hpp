// The contents of a buffer with a Pattern, from the few ordinals that a witness names. Whatever those are, the result
// is one that the pattern allows: an ordinal that is too large, or that repeats one of a permutation, counts as
// missing.
#pragma once

#include <map>
#include <unordered_map>

#include "core/ir/pattern.hpp"
#include "core/support/ids.hpp"

namespace gpubmc {

class Ordinals {
 public:
  // `chosen` is as Witness::contents.
  Ordinals(const Pattern& pattern, ObjectId object, const std::map<std::pair<ObjectId, int64_t>, uint8_t>& chosen);

  // Of the element that has this byte. One that is missing is 0 or, in a permutation, its own index if that is free.
  uint64_t at(int64_t offset) const;

 private:
  Pattern pattern_;
  std::unordered_map<uint64_t, uint64_t> by_index_;
  std::unordered_map<uint64_t, uint64_t> by_ordinal_;  // of a permutation
};

// The index of the element that has this byte.
constexpr uint64_t index_in(const Pattern& pattern, int64_t offset) {
  return static_cast<uint64_t>(pattern.start_of(offset) / pattern.size);
}

// That byte, where its element has these bits.
constexpr uint8_t byte_in(const Pattern& pattern, int64_t offset, uint64_t element) {
  return static_cast<uint8_t>(element >> 8 * (offset & (pattern.size - 1)));
}

}  // namespace gpubmc
