// A counterexample is turned into clauses one at a time. An assignment that it survives is strengthened for as long as
// it still survives; it then survives every weaker one too, so the clause demands some setting that is not weaker. No
// proposal reaches an engine while a known counterexample survives it, so no execution has to be found twice.
#include "repair/search.hpp"

#include <algorithm>
#include <numeric>

#include "core/interpreter/replay.hpp"
#include "core/ir/as_ptx.hpp"
#include "repair/sources.hpp"
#include "repair/waiting.hpp"

namespace gpubmc::repair {
namespace {

constexpr uint64_t kEditCost = uint64_t{1} << 24;  // more than the weights of any patch add up to
constexpr uint64_t kEventsOfOneRun = 100'000;
// A counterexample is judged under many assignments, so a short excerpt serves better than a long run.
constexpr uint64_t kEventsBeforeExcerpt = 2000;
constexpr int kClausesPerProposal = 24;
// A pipeline's executions are long and its checks quick, so a new proposal costs less than many clauses do.
constexpr int kClausesPerAsynchronousProposal = 1;

std::vector<std::vector<uint64_t>> costs_of(Goal goal, const std::vector<EditSite>& edit_sites) {
  std::vector<std::vector<uint64_t>> costs;
  for (const EditSite& edit_site : edit_sites) {
    std::vector<uint64_t>& own = costs.emplace_back();
    for (size_t at = 0; at < edit_site.settings.size(); ++at) {
      const unsigned weight = edit_site.settings[at].weight;
      if (goal == Goal::Relax) {
        own.push_back(weight - edit_site.settings[0].weight);
      } else {
        own.push_back(at == edit_site.current ? 0 : edit_site.origins.size() * kEditCost + weight);
      }
    }
  }
  return costs;
}

constexpr size_t kGridOperand = 1;  // of Op::Launch, the first of three
constexpr size_t kBlockOperand = 4;

void set_launch(Code& code, const LaunchSize& size) {
  for (CodeBlock& block : code.functions[index(code.entry)].blocks) {
    for (Instruction& launch : block.body) {
      for (unsigned axis = 0; launch.op == Op::Launch && axis < 3; ++axis) {
        // A range is still as the frontend made it, since its launch comes first.
        if (!size.least_grid) launch.operands[kGridOperand + axis] = Operand::constant(size.grid.extent[axis], 32);
        launch.operands[kBlockOperand + axis] = Operand::constant(size.block.extent[axis], 32);
      }
    }
  }
}

}  // namespace

std::string describe(const SourceMap& source, const Finding& finding) {
  const Execution& execution = *finding.execution;
  const std::string what =
      std::array{"a data race",        "a scope race", "barrier divergence",
                 "a failed assertion", "a hang",       "an invalid access"}[static_cast<size_t>(finding.kind)];
  if (finding.events.empty()) return what + " at " + source.where(execution.threads.at(finding.threads[0]).site);
  const std::string first = source.where(execution[finding.events[0]].site);
  const std::string second = source.where(execution[finding.events[1]].site);
  return what + (first == second ? " at " + first : " between " + first + " and " + second);
}

AssignmentSearch::AssignmentSearch(const Task& task, const Candidates& candidates, Context& context, bool is_summarised)
    : task_(task),
      candidates_(candidates),
      edit_sites_(candidates.edit_sites),
      context_(context),
      events_of_one_run_(is_summarised ? kEventsBeforeExcerpt : kEventsOfOneRun),
      maxsat_(costs_of(task.goal, candidates.edit_sites)),
      waiting_(waiting_in(candidates.code).reads) {
  context_.options.thresholds.events_in_whole_replay = kEventsBeforeExcerpt;
}

std::optional<Assignment> AssignmentSearch::next() {
  for (;;) {
    context_.budget.check();
    std::optional<Assignment> assignment;
    {
      const PhaseTimer timer(context_.stats, "choose edits");
      ++context_.stats.counts["proposals"];
      assignment = maxsat_.cheapest(fixed(task_.promote_plain));
    }
    if (!assignment) return std::nullopt;
    if (learn(*assignment)) continue;
    const size_t flags = flag_sites_.size();
    const Result result = check(*assignment);
    if (result.verdict == Verdict::Violation) {
      learn_from(result, *assignment);
    } else if (flags == flag_sites_.size()) {  // a new flag frees edit sites, so a cheaper assignment may exist
      context_.budget.check();
      return assignment;
    }
  }
}

// One concrete run comes before the engine: it is cheap, goes on after a finding, and shows most missing barriers.
Result AssignmentSearch::check(const Assignment& assignment) {
  Code code = candidates_.code_under(assignment);
  const auto for_each_launch = [&](const auto& check_one) {
    std::optional<Result> worst;
    for (size_t launch = 0; launch < std::max<size_t>(task_.launches.size(), 1); ++launch) {
      if (!task_.launches.empty()) set_launch(code, task_.launches[launch]);
      Result result = check_one();
      if (result.verdict == Verdict::Violation) return result;
      if (!worst || result.verdict != Verdict::Verified) worst = std::move(result);
    }
    return std::move(*worst);
  };
  Result concrete = for_each_launch([&] {
    Options options = context_.options;
    options.all_findings = !code.is_asynchronous;
    const Replay run = replay(options.rules().seq_cst_fences_synchronise ? as_ptx(code) : code, options,
                              context_.budget, {.max_events = events_of_one_run_});
    note_flags(*run.execution);
    return run.findings.empty() ? Result{} : Result{.verdict = Verdict::Violation, .findings = run.findings};
  });
  if (concrete.verdict == Verdict::Violation) return concrete;
  return for_each_launch([&] {
    ++context_.stats.counts["checks"];
    return solver::check(code, context_, task_.engine);
  });
}

// A flag is a location on which a loop waits. Only executions show which other accesses go to it.
void AssignmentSearch::note_flags(const Execution& execution) {
  if (waiting_.empty()) return;
  std::set<std::pair<ObjectId, int64_t>> flags;
  for (const Event& event : execution.events) {
    if (event.is_access() && waiting_.contains(event.site)) flags.emplace(event.object, event.offset);
  }
  for (const Event& event : execution.events) {
    if (event.is_access() && flags.contains({event.object, event.offset})) flag_sites_.insert(event.site);
  }
}

void AssignmentSearch::learn_from(const Result& result, const Assignment& assignment) {
  std::shared_ptr<const Trace> trace;
  bool is_explained = false;
  bool only_strengthens = true;
  for (size_t at = 0; at < edit_sites_.size(); ++at)
    only_strengthens &=
        covers(edit_sites_[at].strength(assignment[at]), edit_sites_[at].strength(edit_sites_[at].current));
  for (const Finding& finding : result.findings) {
    if (!trace || trace->execution != finding.execution) {
      trace = std::make_shared<Trace>(candidates_, finding.execution);
      note_flags(*finding.execution);
    }
    const Counterexample& example = examples_.emplace_back(candidates_, context_.options, trace, finding, assignment);
    const auto is_inserted = [&](size_t edit_site) { return assignment[edit_site] != edit_sites_[edit_site].current; };
    if (only_strengthens && &finding == result.findings.data() && std::ranges::none_of(example.premises(), is_inserted))
      last_finding_ = finding;
    is_explained |= example.survives(assignment);
    ++context_.stats.counts["counterexamples"];
  }
  if (!is_explained) rule_out(assignment);
  learn(assignment);
}

// Returns whether a known counterexample survives the assignment. After each clause the assignment takes that clause's
// cheapest choice and is tried again, so that one call of MaxSAT yields many clauses.
bool AssignmentSearch::learn(Assignment assignment) {
  const PhaseTimer timer(context_.stats, "generalise");
  const std::vector<bool> is_fixed = fixed(task_.promote_plain);
  const int most = candidates_.code.is_asynchronous ? kClausesPerAsynchronousProposal : kClausesPerProposal;
  int learnt = 0;
  for (const Counterexample& example : examples_) {
    for (; learnt < most && example.survives(assignment); ++learnt) {
      context_.budget.check();
      Clause clause = clause_against(example, assignment);
      maxsat_.add(clause);
      ++context_.stats.counts["learnt clauses"];
      std::erase_if(clause, [&](const Choice& choice) { return is_fixed[choice.edit_site]; });
      if (clause.empty()) return true;
      const Choice cheapest = std::ranges::min(clause, {}, [&](const Choice& choice) {
        return static_cast<int64_t>(maxsat_.cost(choice) -
                                    maxsat_.cost({choice.edit_site, assignment[choice.edit_site]}));
      });
      assignment[cheapest.edit_site] = cheapest.setting;
    }
  }
  return learnt > 0;
}

Clause AssignmentSearch::clause_against(const Counterexample& example, Assignment assignment) const {
  const std::vector<size_t>& premises = example.premises();
  std::vector<size_t> open;
  for (size_t edit_site = 0; edit_site < edit_sites_.size(); ++edit_site) {
    if (std::ranges::count(premises, edit_site) == 0 &&
        assignment[edit_site] + 1 < edit_sites_[edit_site].settings.size())
      open.push_back(edit_site);
  }
  // An edit site that is strengthened early is the likeliest to reach its last setting and so stay out of the clause.
  // Those that the assignment leaves unchanged go first.
  const std::vector<bool> is_fixed = fixed(task_.promote_plain);
  std::ranges::stable_sort(open, {}, [&](size_t edit_site) {
    return std::pair(is_fixed[edit_site], assignment[edit_site] != edit_sites_[edit_site].current);
  });
  grow(example, assignment, open);
  Clause clause;
  for (size_t edit_site = 0; edit_site < edit_sites_.size(); ++edit_site) {
    const Strength& reached = edit_sites_[edit_site].strength(assignment[edit_site]);
    const bool is_premise = std::ranges::count(premises, edit_site) != 0;
    for (size_t setting = 0; setting < edit_sites_[edit_site].settings.size(); ++setting) {
      const Strength& other = edit_sites_[edit_site].strength(setting);
      if (!covers(reached, other) || (is_premise && !blocks_alike(other, reached)))
        clause.push_back({edit_site, setting});
    }
  }
  return clause;
}

// Strengthens these edit sites as far as the counterexample still survives: all at once if it can, else by halves.
void AssignmentSearch::grow(const Counterexample& example, Assignment& assignment,
                            std::span<const size_t> edit_sites) const {
  if (edit_sites.empty()) return;
  Assignment stronger = assignment;
  for (const size_t edit_site : edit_sites) stronger[edit_site] = edit_sites_[edit_site].settings.size() - 1;
  if (example.survives(stronger)) {
    assignment = std::move(stronger);
  } else if (edit_sites.size() > 1) {
    grow(example, assignment, edit_sites.first(edit_sites.size() / 2));
    grow(example, assignment, edit_sites.subspan(edit_sites.size() / 2));
  } else {
    const size_t edit_site = edit_sites[0];
    std::vector<Strength> too_strong;
    for (size_t setting = assignment[edit_site] + 1; setting + 1 < edit_sites_[edit_site].settings.size(); ++setting) {
      const Strength& strength = edit_sites_[edit_site].strength(setting);
      const auto is_covered = [&](const Strength& other) { return covers(strength, other); };
      if (!is_covered(edit_sites_[edit_site].strength(assignment[edit_site])) ||
          std::ranges::any_of(too_strong, is_covered))
        continue;
      stronger[edit_site] = setting;
      if (example.survives(stronger)) {
        assignment[edit_site] = setting;
      } else {
        too_strong.push_back(strength);
      }
    }
  }
}

void AssignmentSearch::forbid(size_t edit_site) { maxsat_.add({{edit_site, edit_sites_[edit_site].current}}); }

void AssignmentSearch::rule_out(const Assignment& assignment) {
  Clause clause;
  for (size_t edit_site = 0; edit_site < edit_sites_.size(); ++edit_site) {
    for (size_t setting = 0; setting < edit_sites_[edit_site].settings.size(); ++setting) {
      if (setting != assignment[edit_site]) clause.push_back({edit_site, setting});
    }
  }
  maxsat_.add(std::move(clause));
}

// An alternative must lack one of the assignment's edits or make it weaker, since one that only adds tells nothing new.
void AssignmentSearch::rule_out_with_stronger(const Assignment& assignment) {
  Clause clause;
  for (size_t edit_site = 0; edit_site < edit_sites_.size(); ++edit_site) {
    const EditSite& each = edit_sites_[edit_site];
    if (maxsat_.cost({edit_site, assignment[edit_site]}) == 0) continue;
    const bool removes =
        !covers(each.strength(assignment[edit_site]), each.strength(each.current)) && task_.goal == Goal::Repair;
    for (size_t setting = 0; setting < each.settings.size(); ++setting) {
      if (removes ? setting != assignment[edit_site]
                  : !covers(each.strength(setting), each.strength(assignment[edit_site])))
        clause.push_back({edit_site, setting});
    }
  }
  maxsat_.add(std::move(clause));
}

std::optional<std::string> AssignmentSearch::finding_under(const Assignment& assignment) {
  const SourceMap& source = candidates_.code.source;
  for (const Counterexample& example : examples_) {
    if (example.survives(assignment)) return describe(source, example.finding());
  }
  const Result result = check(assignment);
  if (result.verdict != Verdict::Violation) return std::nullopt;
  return describe(source, result.findings[0]);
}

bool AssignmentSearch::promotes_data(size_t edit_site) const {
  const auto is_flag = [&](const Target& target) {
    return waiting_.contains(target.slot) || flag_sites_.contains(target.slot);
  };
  return edit_sites_[edit_site].kind == EditKind::Atomic &&
         std::ranges::none_of(edit_sites_[edit_site].targets, is_flag);
}

bool AssignmentSearch::promotion_may_help() { return !task_.promote_plain && maxsat_.cheapest(fixed(true)); }

std::vector<bool> AssignmentSearch::fixed(bool promotes_plain) const {
  std::vector<bool> is_fixed(edit_sites_.size());
  for (size_t edit_site = 0; edit_site < edit_sites_.size(); ++edit_site)
    is_fixed[edit_site] = !promotes_plain && promotes_data(edit_site);
  return is_fixed;
}

}  // namespace gpubmc::repair
