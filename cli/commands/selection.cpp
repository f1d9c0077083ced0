#include "cli/commands/selection.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "cli/options/option_values.hpp"
#include "core/support/strings.hpp"

namespace gpubmc::cli {

void Selection::set_shard(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() != 2) expected("K/N, as in 1/4", text);
  shards = integer(parts[1], 1);
  shard = integer(parts[0], 1, shards);
}

bool Selection::matches(const std::string& name) const {
  return filters.empty() || std::ranges::any_of(filters, [&](const std::string& filter) {
           return name.find(filter) != std::string::npos || fnmatch(("*" + filter + "*").c_str(), name.c_str(), 0) == 0;
         });
}

}  // namespace gpubmc::cli
