// Hash-consing of tuples and of multisets. Two structures get the same label exactly when they are equal, so comparing
// labels is comparing structures: unlike fingerprints, they cannot collide.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "core/support/ids.hpp"

namespace gpubmc::encoder {

using Label = uint32_t;

class Labels {
 public:
  static constexpr Label kEmpty = 0;  // the empty multiset, and no tuple

  // Of integers, enumerators and labels. The caller keeps tuples of different meanings apart, by their first part.
  template <class... Parts>
  Label tuple(Parts... parts) {
    const std::array<uint64_t, (sizeof...(parts) + 2) / 3 * 3> padded{static_cast<uint64_t>(parts)...};
    // Three parts at a time, each step holding the label of those before. The first holds the length instead.
    uint64_t prefix = kTuple + sizeof...(parts);
    for (size_t at = 0; at < padded.size(); at += 3)
      prefix = intern({prefix, padded[at], padded[at + 1], padded[at + 2]});
    return static_cast<Label>(prefix);
  }

  Label singleton(Label element) { return intern({kLeaf, element, 1, 0}); }
  // Of two multisets. Multiplicities add modulo 2^64, as the terms of a sum do, and an element never disappears.
  Label sum(Label a, Label b);

 private:
  using Key = std::array<uint64_t, 4>;
  struct KeyHash {
    size_t operator()(const Key& key) const { return mix(mix(key[0] << 32 ^ key[1], key[2]), key[3]); }
  };

  // The first part of a key is a label, or one of these.
  static constexpr uint64_t kLeaf = uint64_t{1} << 32;
  static constexpr uint64_t kBranch = kLeaf + 1;
  static constexpr uint64_t kTuple = kLeaf + 2;

  Label intern(const Key& key);

  std::vector<Key> keys_{Key{}};  // by label
  std::unordered_map<Key, Label, KeyHash> labels_;
};

}  // namespace gpubmc::encoder
