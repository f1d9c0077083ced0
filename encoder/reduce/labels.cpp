#include "encoder/reduce/labels.hpp"

#include <bit>

#include "core/support/errors.hpp"

namespace gpubmc::encoder {

Label Labels::intern(const Key& key) {
  if (keys_.size() == UINT32_MAX)
    throw LimitReached("the program is too large to test for symmetry; use --no-reduce=symmetry");
  const auto [entry, is_new] = labels_.try_emplace(key, static_cast<Label>(keys_.size()));
  if (is_new) keys_.push_back(key);
  return entry->second;
}

// A multiset is a Patricia tree over its elements' labels (Okasaki and Gill, 1998). Its shape depends only on its
// contents, and adding one element makes a logarithmic number of nodes, so a long conjunction does not cost its square.
//
// A leaf is {kLeaf, element, multiplicity}. A branch is {kBranch, path, left, right}, where the path is the bits that
// all its elements start with, then a 1 in the place of the first bit in which they differ, then zeros.
Label Labels::sum(Label a, Label b) {
  if (a == kEmpty || b == kEmpty) return a == kEmpty ? b : a;
  const auto branching_bit = [](const Key& key) { return key[0] == kLeaf ? 0 : key[1] & (0 - key[1]); };
  if (branching_bit(keys_[a]) < branching_bit(keys_[b])) std::swap(a, b);
  const Key upper = keys_[a];
  const Key lower = keys_[b];
  const uint64_t bit = branching_bit(upper);
  const uint64_t differing = std::bit_floor(upper[1] ^ lower[1]);
  const auto child = [](const Key& key, size_t side) { return static_cast<Label>(key[2 + side]); };
  if (differing > bit) {
    const uint64_t path = (upper[1] | differing) & (0 - differing);
    return (upper[1] & differing) == 0 ? intern({kBranch, path, a, b}) : intern({kBranch, path, b, a});
  }
  if (bit == 0) return intern({kLeaf, upper[1], upper[2] + lower[2], 0});
  Key merged = upper;
  if (branching_bit(lower) == bit) {
    for (size_t side = 0; side < 2; ++side) merged[2 + side] = sum(child(upper, side), child(lower, side));
  } else {
    const size_t side = (lower[1] & bit) == 0 ? 0 : 1;
    merged[2 + side] = sum(child(upper, side), b);
  }
  return intern(merged);
}

}  // namespace gpubmc::encoder
