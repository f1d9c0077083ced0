// A finding as a condition on a model.
#pragma once

#include "core/execution/finding.hpp"
#include "encoder/terms/term.hpp"

namespace gpubmc::encoder {

struct Goal {
  FindingKind kind{};
  Term holds;
  std::array<SiteId, 2> sites{kNone<SiteId>, kNone<SiteId>};
  std::array<ThreadId, 2> threads{};
};

}  // namespace gpubmc::encoder
