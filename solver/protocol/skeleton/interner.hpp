// Numbers sequences of integers, so that equal ones get the same number.
#pragma once

#include <unordered_map>
#include <vector>

#include "core/support/ids.hpp"

namespace gpubmc::protocol {

using Key = std::vector<uint64_t>;

// Of integers, enumerators and Booleans.
template <class... Parts>
void append(Key& key, Parts... parts) {
  (key.push_back(static_cast<uint64_t>(parts)), ...);
}

class Interner {
 public:
  // Numbers count from 0. The flag says whether the key is new.
  std::pair<uint32_t, bool> intern(const Key& key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, numbers_.size());
    return {entry->second, is_new};
  }
  uint32_t operator()(const Key& key) { return intern(key).first; }

 private:
  struct Hash {
    size_t operator()(const Key& key) const {
      uint64_t hash = key.size();
      for (const uint64_t part : key) hash = mix(hash, part);
      return hash;
    }
  };

  std::unordered_map<Key, uint32_t, Hash> numbers_;
};

}  // namespace gpubmc::protocol
