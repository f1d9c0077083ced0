// Looks at each new event and at each finished execution, for findings and for what limits the verdict.
#pragma once

#include <set>

#include "solver/dpor/findings.hpp"
#include "solver/dpor/tally.hpp"

namespace gpubmc::dpor {

class Judge {
 public:
  explicit Judge(Findings& findings) : findings_(&findings) {}

  Tally& tally() { return tally_; }
  uint64_t executions() const { return tally_.executions + tally_.blocked; }
  // Whether the pass has nothing more to gain.
  bool is_done() const { return done_; }

  // Whether the read that a thread is about to make is beyond suspicion, whatever its source.
  bool is_innocent(const Graph& graph, const Step& read);

  // These look at the newest event, and say whether the graph may be extended.
  bool access(const Graph& graph);
  bool other_extents(const Graph& graph);
  bool arrival(const Graph& graph);
  void free(const Graph& graph);
  void end(const Graph& graph);
  // No thread can move.
  void execution(Graph& graph);

  void leave_out(const Graph& graph, SiteId site, const std::string& why);

 private:
  void suspect(const Graph& graph, const Suspicion& suspicion, std::span<const Index> events, bool certain = true);
  void suspect_pair(const Graph& graph, FindingKind kind, Index a, Index b, bool certain = true);
  void suspect_ending(const Graph& graph, const Suspicion& suspicion, std::span<const Index> events);
  void record_state(Graph& graph);
  void waiting_threads(Graph& graph);

  Findings* findings_;
  Tally tally_;
  std::set<Suspicion> confirmed_;
  bool done_ = false;
};

}  // namespace gpubmc::dpor
