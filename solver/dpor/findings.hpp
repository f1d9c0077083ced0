// The findings of a check. Each is first a suspicion about a graph, and counts only when replay confirms it.
#pragma once

#include <mutex>

#include "solver/dpor/graph.hpp"

namespace gpubmc::dpor {

struct Suspicion {
  FindingKind kind{};
  SiteId first = kNone<SiteId>;
  SiteId second = kNone<SiteId>;
  auto operator<=>(const Suspicion&) const = default;
};

// Safe to use from several threads.
class Findings {
 public:
  // Replays what leads to `events`, or the whole graph, unless the like has been found. False if replay finds nothing.
  bool confirm(const Graph& graph, const Suspicion& suspicion, std::span<const Index> events);

  bool empty() const;
  // The first found, then the others by their keys.
  std::vector<Finding> list() const;

 private:
  mutable std::mutex mutex_;
  std::map<FindingKey, Finding> found_;
  FindingKey first_;
};

}  // namespace gpubmc::dpor
