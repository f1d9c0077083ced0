// A way in which a summary may go wrong. If its conditions cannot hold together, it does not.
#pragma once

#include <functional>

#include "solver/summary/decide/decider.hpp"
#include "solver/summary/run/summary.hpp"

namespace gpubmc::summary {

struct Suspect {
  std::array<Form, 3> block;
  Form rank;
  // Of its step, with its own counters.
  Nest nest;
  uint32_t position = 0;
};

struct Question {
  Conjunction conditions;
  std::optional<FindingKind> kind;
  std::array<SiteId, 2> sites{kNone<SiteId>, kNone<SiteId>};
  std::string_view what;
  const Launch* launch = nullptr;
  std::vector<Suspect> threads;  // of the launch
  Nest host_loops;
  double work_before = 0;
  Conjunction facts;  // the launch's, of each of the threads
  // It is about a race on which no value of the summary rests, so that all else holds even if there is one.
  bool is_harmless = false;
};

using Ask = std::function<void(const Question&)>;

}  // namespace gpubmc::summary
