// Proposes the cheapest plan that no known counterexample survives, checks it, and learns from what it gets wrong.
#pragma once

#include <set>

#include "repair/counterexample.hpp"
#include "repair/maxsat.hpp"

namespace gpubmc::repair {

// "a data race between FILE:LINE and FILE:LINE"
std::string describe(const SourceMap& source, const Finding& finding);

class Search {
 public:
  Search(const Task& task, const Candidates& candidates, Context& context);

  // The next plan in order of cost under which Code verifies, or for which the check is inconclusive. None when no
  // plan is left. Throws LimitReached when the budget is spent.
  std::optional<Plan> next();

  void rule_out(const Plan& plan);
  void rule_out_with_stronger(const Plan& plan);
  void forbid(size_t knob) { forbidden_.insert(knob); }

  // A finding of the program under that plan, if it has one that a check finds.
  std::optional<std::string> finding_under(const Plan& plan);
  // The latest counterexample that no inserted barrier is to blame for.
  const std::optional<Finding>& last_finding() const { return last_finding_; }
  // Whether some plan that makes data atomic meets all that has been learnt.
  bool promotion_may_help();
  // Whether the knob makes a location atomic that no loop waits on.
  bool promotes_data(size_t knob) const;

 private:
  Result check(const Plan& plan);
  void note_flags(const Execution& execution);
  void learn_from(const Result& result, const Plan& plan);
  bool learn(Plan plan);
  Clause clause_against(const Counterexample& example, Plan plan) const;
  void grow(const Counterexample& example, Plan& plan, std::span<const size_t> knobs) const;
  std::vector<bool> fixed(bool promotes_plain) const;

  const Task& task_;
  const Candidates& candidates_;
  const std::vector<Knob>& knobs_;
  Context& context_;
  MaxSat maxsat_;
  std::vector<Counterexample> examples_;
  std::optional<Finding> last_finding_;
  std::set<SiteId> waiting_;     // the reads on which loops wait
  std::set<SiteId> flag_sites_;  // the accesses to their locations, as far as executions have shown
  std::set<size_t> forbidden_;
};

}  // namespace gpubmc::repair
