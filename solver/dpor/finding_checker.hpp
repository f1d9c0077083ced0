// Checks each new event and each finished execution for findings, and records in PassStats what keeps the pass from
// being a proof. Each Explorer has its own.
#pragma once

#include <set>

#include "solver/dpor/findings.hpp"
#include "solver/dpor/pass_stats.hpp"

namespace gpubmc::dpor {

class FindingChecker {
 public:
  explicit FindingChecker(Findings& findings) : findings_(&findings) {}

  PassStats& stats() { return stats_; }
  uint64_t executions() const { return stats_.executions + stats_.blocked; }
  // Whether the pass should stop: a finding has decided the check, or the pass will be repeated with a higher limit.
  bool is_done() const { return done_; }

  // Whether the read that a thread is about to make can be part of no race and no use after free, whatever its source.
  // If so it needs no call of access().
  bool is_safe(const Graph& graph, const Step& read);

  // These check the newest event. Those with a result say whether the graph may be extended.
  bool access(const Graph& graph);
  bool other_extents(const Graph& graph);
  bool arrival(const Graph& graph);
  void free(const Graph& graph);
  void end(const Graph& graph);
  // Checks a graph in which no thread can move.
  void execution(Graph& graph);

  // Records that some executions are left out, which rules out `verified`.
  void mark_incomplete(const Graph& graph, SiteId site, const std::string& why);

 private:
  // Replays a candidate of a kind that is checked. If it is `certain`, a failed replay is an internal error.
  void confirm(const Graph& graph, const CandidateFinding& candidate, std::span<const Index> events,
               bool certain = true);
  void confirm_pair(const Graph& graph, FindingKind kind, Index a, Index b, bool certain = true);
  void confirm_ending(const Graph& graph, const CandidateFinding& candidate, std::span<const Index> events);
  void stale_load(const Graph& graph);
  // For asynchronous programs. The first says whether the source of the read can decide if it is part of a finding. The
  // others check the newest event.
  static bool depends_on_source(const Graph& graph, const Step& step);
  bool agents(const Graph& graph);
  void lapses(const Graph& graph);
  void exit_of_block(const Graph& graph);
  bool excuses(const Graph& graph, Index earlier);
  bool is_forbidden(const Graph& graph);
  void record_state(Graph& graph);
  void waiting_threads(Graph& graph);

  Findings* findings_;
  PassStats stats_;
  std::set<CandidateFinding> confirmed_;
  bool done_ = false;
};

}  // namespace gpubmc::dpor
