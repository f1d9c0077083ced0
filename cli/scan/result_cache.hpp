// Results of kernels, in the store of the compile cache.
#pragma once

#include <set>

#include "cli/scan/scan_settings.hpp"
#include "frontend/cache/store.hpp"

namespace gpubmc::cli {

class ResultCache {
 public:
  // Throws InputError for a bad setting in the environment.
  ResultCache(const ScanSettings& scan, const Settings& settings);

  bool is_on() const { return store_.has_value(); }
  // `options` begin with the file.
  std::string key_of(const std::string& fingerprint, const report::KernelName& kernel,
                     const std::vector<std::string>& options) const;
  std::optional<report::KernelResult> find(const std::string& key) const;
  // `files` have the sites of findings. Their comments, which no fingerprint covers, can suppress those.
  void put(const std::string& key, const report::KernelResult& result, const std::set<std::string>& files) const;

 private:
  std::optional<frontend::Store> store_;
  std::string common_;  // to all keys of this scan
};

}  // namespace gpubmc::cli
