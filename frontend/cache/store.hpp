// A folder of entries, each a list of strings under a key, that any number of processes may share. It never fails:
// what cannot be read, or is damaged, is absent, and what cannot be written is dropped.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpubmc::frontend {

class Store {
 public:
  // As GPUBMC_NO_CACHE, GPUBMC_CACHE_DIR and GPUBMC_CACHE_MB say. Throws InputError for a bad size.
  static std::optional<Store> of_user();

  // A key is a result of hash_of().
  std::optional<std::vector<std::string>> find(const std::string& key) const;
  // Removes the entries that were used longest ago, to keep within the size.
  void put(const std::string& key, const std::vector<std::string>& fields) const;

 private:
  Store(std::string folder, uint64_t bytes) : folder_(std::move(folder)), bytes_(bytes) {}
  std::string shard_of(const std::string& key) const;

  std::string folder_;
  uint64_t bytes_;
};

}  // namespace gpubmc::frontend
