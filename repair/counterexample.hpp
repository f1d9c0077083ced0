// A finding of one edited program, asked of the others: would the same execution show it under these edits too?
#pragma once

#include "core/execution/execution.hpp"
#include "repair/edit_sites.hpp"

namespace gpubmc::repair {

// An execution of Candidates::code_under(), indexed once for all its findings.
struct Trace {
  Trace(const Candidates& candidates, std::shared_ptr<const Execution> traced);

  std::shared_ptr<const Execution> execution;
  std::vector<EventId> previous;  // in program order
  // Where each thread passed each optional barrier, present or not.
  std::map<std::pair<ThreadId, SiteId>, std::vector<EventId>> passages;
};

class Counterexample {
 public:
  Counterexample(const Candidates& candidates, const Options& options, std::shared_ptr<const Trace> trace,
                 Finding finding, const Assignment& assignment);

  const Finding& finding() const { return finding_; }
  // The edit sites of the barriers at which its threads are left waiting. It says nothing of assignments that set those
  // otherwise.
  const std::vector<size_t>& premises() const { return premises_; }

  // True only if the program under the assignment has a finding, as has each that meets the premises and is otherwise
  // weaker.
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
