// A check costs far more than judging one execution. So a counterexample of one assignment is kept and asked about the
// others: would the same execution, with its events relabelled, still be consistent and still have its finding?
#pragma once

#include <unordered_set>

#include "core/execution/execution.hpp"
#include "repair/asynchronous_uses.hpp"
#include "repair/edit_sites.hpp"

namespace gpubmc::repair {

// An execution of Candidates::code_under(), indexed once for all its findings.
struct Trace {
  Trace(const Candidates& candidates, std::shared_ptr<const Execution> traced);

  std::shared_ptr<const Execution> execution;
  std::unordered_set<ObjectId> unwritten;  // a plain read of one adds no edge
  std::vector<EventId> previous;           // in program order
  // The events at which each thread passed each optional barrier, whether it was present or not.
  std::map<std::pair<ThreadId, SiteId>, std::vector<EventId>> passages;
  // By queue: the issues, the waits, and the markers of commits and inserted waits.
  std::array<std::vector<EventId>, kWaitedQueues.size()> queue_events;
  std::unordered_map<EventId, EventId> ends;  // of the agents that have ended, by their Issues
};

class Counterexample {
 public:
  Counterexample(const Candidates& candidates, const Options& options, std::shared_ptr<const Trace> trace,
                 Finding finding, const Assignment& assignment);

  const Finding& finding() const { return finding_; }
  // The edit sites of the barriers at which its threads are left waiting. It says nothing about an assignment that
  // changes one of those barriers, since the threads might then go on.
  const std::vector<size_t>& premises() const { return premises_; }

  // True only if the program has a finding under the assignment, and under every weaker one that meets the premises.
  // False may also mean that the execution does not tell.
  bool survives(const Assignment& assignment) const;

 private:
  void seed();

  const Candidates& candidates_;
  const Options& options_;
  std::shared_ptr<const Trace> trace_;
  Finding finding_;
  Assignment assignment_;
  std::vector<Slot> slots_;     // under `plan_`
  std::vector<EventId> seeds_;  // the finding needs these events, and what precedes them
  std::vector<size_t> premises_;
};

}  // namespace gpubmc::repair
