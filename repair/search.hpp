// There are far too many assignments to check one by one, so the search is guided by counterexamples. MaxSAT proposes
// the cheapest assignment that meets the clauses so far, an engine checks it, and each counterexample becomes clauses
// against every assignment that it *survives*: those under which the same execution still has its finding.
#pragma once

#include <set>

#include "repair/counterexample.hpp"
#include "repair/maxsat.hpp"

namespace gpubmc::repair {

// "a data race between FILE:LINE and FILE:LINE"
std::string describe(const SourceMap& source, const Finding& finding);

class AssignmentSearch {
 public:
  // `is_summarised`: the summaries gave the verdict on the program as it is written.
  AssignmentSearch(const Task& task, const Candidates& candidates, Context& context, bool is_summarised);

  // The next assignment in order of cost under which Code verifies, or for which the check is inconclusive. None when
  // no assignment is left. Throws LimitReached when the budget is spent.
  std::optional<Assignment> next();

  // These three narrow what next() may propose.
  void rule_out(const Assignment& assignment);
  void rule_out_with_stronger(const Assignment& assignment);
  void forbid(size_t edit_site);  // it then stays as the source has it

  // A finding of the program under that assignment, if it has one that a check finds.
  std::optional<std::string> finding_under(const Assignment& assignment);
  // The latest counterexample that is not caused by a barrier which the search itself inserted, changed or removed.
  const std::optional<Finding>& last_finding() const { return last_finding_; }
  // Whether some assignment that makes data atomic meets all that has been learnt.
  bool promotion_may_help();
  // Whether the edit site makes a location atomic that no loop waits on.
  bool promotes_data(size_t edit_site) const;

 private:
  Result check(const Assignment& assignment);
  void note_flags(const Execution& execution);
  void learn_from(const Result& result, const Assignment& assignment);
  bool learn(Assignment assignment);
  Clause clause_against(const Counterexample& example, Assignment assignment) const;
  void grow(const Counterexample& example, Assignment& assignment, std::span<const size_t> edit_sites) const;
  std::vector<bool> fixed(bool promotes_plain) const;

  const Task& task_;
  const Candidates& candidates_;
  const std::vector<EditSite>& edit_sites_;
  Context& context_;
  uint64_t events_of_one_run_;
  MaxSat maxsat_;
  std::vector<Counterexample> examples_;
  std::optional<Finding> last_finding_;
  std::set<SiteId> waiting_;     // the reads on which loops wait
  std::set<SiteId> flag_sites_;  // the accesses to their locations, as far as executions have shown
};

}  // namespace gpubmc::repair
