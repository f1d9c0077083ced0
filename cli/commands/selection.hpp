// The part of the work that --filter and --shard leave to this run.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpubmc::cli {

struct Selection {
  std::vector<std::string> filters;
  uint32_t shard = 1;
  uint32_t shards = 1;

  // Takes K/N. Throws InputError.
  void set_shard(const std::string& text);
  // Whether the name contains one of the filters, in which * and ? are wildcards. Any name does if there is none.
  bool matches(const std::string& name) const;
  // Of the items numbered from 0.
  bool owns(size_t item) const { return item % shards == shard - 1; }
};

}  // namespace gpubmc::cli
