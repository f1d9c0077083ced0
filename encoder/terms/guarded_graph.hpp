// A directed graph in which each arc is present under a condition.
#pragma once

#include "encoder/terms/term.hpp"

namespace gpubmc::encoder {

using Vertex = uint32_t;
inline constexpr Vertex kNowhere = UINT32_MAX;

struct Arc {
  Vertex to = 0;
  Term guard;
  auto operator<=>(const Arc&) const = default;
};

using Graph = std::vector<std::vector<Arc>>;

}  // namespace gpubmc::encoder
