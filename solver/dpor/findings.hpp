// The findings of a check. What DPOR sees in a graph is only a candidate: it is reported once core's replay has found
// it too, so a mistake in the clocks cannot cause a false alarm.
#pragma once

#include <mutex>

#include "solver/dpor/graph.hpp"

namespace gpubmc::dpor {

struct CandidateFinding {
  FindingKind kind{};
  SiteId first = kNone<SiteId>;
  SiteId second = kNone<SiteId>;
  auto operator<=>(const CandidateFinding&) const = default;
};

enum class Confirmation : uint8_t { Found, Absent, GaveUp };  // see Replay::gave_up

// Safe to use from several threads.
class Findings {
 public:
  // Replays the causal past of `events`, or the whole graph if there are none. Skips the
  // replay, and gives Found, if the finding would add nothing to those already kept.
  Confirmation confirm(const Graph& graph, const CandidateFinding& candidate, std::span<const Index> events);

  bool empty() const;
  // The first found, then the others by their keys.
  std::vector<Finding> list() const;

 private:
  mutable std::mutex mutex_;
  std::map<FindingKey, Finding> found_;
  FindingKey first_;
};

}  // namespace gpubmc::dpor
