// A counterexample's constraint is learnt a clause at a time. The plan that it survives is strengthened for as long as
// it goes on surviving, and the clause asks for some setting beyond that. No proposal reaches an engine while a known
// counterexample survives it, so each one rules out every plan under which its execution keeps its finding.
#include "repair/search.hpp"

#include <algorithm>
#include <numeric>

#include "core/interpreter/replay.hpp"
#include "repair/sources.hpp"
#include "repair/waiting.hpp"

namespace gpubmc::repair {
namespace {

constexpr uint64_t kEditCost = uint64_t{1} << 24;  // more than the weights of any patch add up to
constexpr uint64_t kEventsOfOneRun = 100'000;
constexpr int kClausesPerProposal = 24;

std::vector<std::vector<uint64_t>> costs_of(Goal goal, const std::vector<Knob>& knobs) {
  std::vector<std::vector<uint64_t>> costs;
  for (const Knob& knob : knobs) {
    std::vector<uint64_t>& own = costs.emplace_back();
    for (size_t at = 0; at < knob.settings.size(); ++at) {
      const unsigned weight = knob.settings[at].weight;
      if (goal == Goal::Relax) {
        own.push_back(weight - knob.settings[0].weight);
      } else {
        own.push_back(at == knob.current ? 0 : knob.origins.size() * kEditCost + weight);
      }
    }
  }
  return costs;
}

void set_launch(Code& code, const Launch& size) {
  for (CodeBlock& block : code.functions[index(code.entry)].blocks) {
    for (Instruction& launch : block.body) {
      for (unsigned axis = 0; launch.op == Op::Launch && axis < 3; ++axis) {
        launch.operands[1 + axis] = Operand::constant(size.grid.extent[axis], 32);
        launch.operands[4 + axis] = Operand::constant(size.block.extent[axis], 32);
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

Search::Search(const Task& task, const Candidates& candidates, Context& context)
    : task_(task),
      candidates_(candidates),
      knobs_(candidates.knobs),
      context_(context),
      maxsat_(costs_of(task.goal, candidates.knobs)),
      waiting_(waiting_in(candidates.code).reads) {}

std::optional<Plan> Search::next() {
  for (;;) {
    context_.budget.check();
    std::optional<Plan> plan;
    {
      const PhaseTimer timer(context_.stats, "choose edits");
      ++context_.stats.counts["proposals"];
      plan = maxsat_.cheapest(fixed(task_.promote_plain));
    }
    if (!plan) return std::nullopt;
    if (learn(*plan)) continue;
    const size_t flags = flag_sites_.size();
    const Result result = check(*plan);
    if (result.verdict == Verdict::Violation) {
      learn_from(result, *plan);
    } else if (flags == flag_sites_.size()) {
      context_.budget.check();
      return plan;
    }
  }
}

// One concrete run comes first. It costs next to nothing, goes on after a finding, and shows most missing barriers.
Result Search::check(const Plan& plan) {
  Code code = candidates_.code_under(plan);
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
    options.all_findings = true;
    const Replay run = replay(code, options, context_.budget, {.max_events = kEventsOfOneRun});
    note_flags(*run.execution);
    return run.findings.empty() ? Result{} : Result{.verdict = Verdict::Violation, .findings = run.findings};
  });
  if (concrete.verdict == Verdict::Violation) return concrete;
  return for_each_launch([&] {
    ++context_.stats.counts["checks"];
    return solver::check(code, context_, task_.engine);
  });
}

void Search::note_flags(const Execution& execution) {
  if (waiting_.empty()) return;
  std::set<std::pair<ObjectId, int64_t>> flags;
  for (const Event& event : execution.events) {
    if (event.is_access() && waiting_.contains(event.site)) flags.emplace(event.object, event.offset);
  }
  for (const Event& event : execution.events) {
    if (event.is_access() && flags.contains({event.object, event.offset})) flag_sites_.insert(event.site);
  }
}

void Search::learn_from(const Result& result, const Plan& plan) {
  std::shared_ptr<const Trace> trace;
  bool is_explained = false;
  for (const Finding& finding : result.findings) {
    if (!trace || trace->execution != finding.execution) {
      trace = std::make_shared<Trace>(candidates_, finding.execution);
      note_flags(*finding.execution);
    }
    const Counterexample& example = examples_.emplace_back(candidates_, context_.options, trace, finding, plan);
    const auto is_inserted = [&](size_t knob) { return plan[knob] != knobs_[knob].current; };
    if (&finding == result.findings.data() && std::ranges::none_of(example.premises(), is_inserted))
      last_finding_ = finding;
    is_explained |= example.survives(plan);
    ++context_.stats.counts["counterexamples"];
  }
  if (!is_explained) rule_out(plan);
  learn(plan);
}

// After each clause the plan takes that clause's cheapest choice, so that one proposal teaches many.
bool Search::learn(Plan plan) {
  const PhaseTimer timer(context_.stats, "generalise");
  const std::vector<bool> is_fixed = fixed(task_.promote_plain);
  int learnt = 0;
  for (const Counterexample& example : examples_) {
    for (; learnt < kClausesPerProposal && example.survives(plan); ++learnt) {
      context_.budget.check();
      Clause clause = clause_against(example, plan);
      maxsat_.add(clause);
      ++context_.stats.counts["learnt clauses"];
      std::erase_if(clause, [&](const Choice& choice) { return is_fixed[choice.knob]; });
      if (clause.empty()) return true;
      const Choice cheapest = std::ranges::min(clause, {}, [&](const Choice& choice) {
        return static_cast<int64_t>(maxsat_.cost(choice) - maxsat_.cost({choice.knob, plan[choice.knob]}));
      });
      plan[cheapest.knob] = cheapest.setting;
    }
  }
  return learnt > 0;
}

Clause Search::clause_against(const Counterexample& example, Plan plan) const {
  const std::vector<size_t>& premises = example.premises();
  std::vector<size_t> open;
  for (size_t knob = 0; knob < knobs_.size(); ++knob) {
    if (std::ranges::count(premises, knob) == 0 && plan[knob] + 1 < knobs_[knob].settings.size()) open.push_back(knob);
  }
  // What is tried first is the likeliest to stay out of the clause: the knobs that plans leave alone.
  const std::vector<bool> is_fixed = fixed(task_.promote_plain);
  std::ranges::stable_sort(open, {},
                           [&](size_t knob) { return std::pair(is_fixed[knob], plan[knob] != knobs_[knob].current); });
  grow(example, plan, open);
  Clause clause;
  for (size_t knob = 0; knob < knobs_.size(); ++knob) {
    const Strength& reached = knobs_[knob].strength(plan[knob]);
    const bool is_premise = std::ranges::count(premises, knob) != 0;
    for (size_t setting = 0; setting < knobs_[knob].settings.size(); ++setting) {
      const Strength& other = knobs_[knob].strength(setting);
      if (!covers(reached, other) || (is_premise && other.meeting != reached.meeting))
        clause.push_back({knob, setting});
    }
  }
  return clause;
}

void Search::grow(const Counterexample& example, Plan& plan, std::span<const size_t> knobs) const {
  if (knobs.empty()) return;
  Plan stronger = plan;
  for (const size_t knob : knobs) stronger[knob] = knobs_[knob].settings.size() - 1;
  if (example.survives(stronger)) {
    plan = std::move(stronger);
  } else if (knobs.size() > 1) {
    grow(example, plan, knobs.first(knobs.size() / 2));
    grow(example, plan, knobs.subspan(knobs.size() / 2));
  } else {
    const size_t knob = knobs[0];
    std::vector<Strength> too_strong;
    for (size_t setting = plan[knob] + 1; setting + 1 < knobs_[knob].settings.size(); ++setting) {
      const Strength& strength = knobs_[knob].strength(setting);
      const auto is_covered = [&](const Strength& other) { return covers(strength, other); };
      if (!is_covered(knobs_[knob].strength(plan[knob])) || std::ranges::any_of(too_strong, is_covered)) continue;
      stronger[knob] = setting;
      if (example.survives(stronger)) {
        plan[knob] = setting;
      } else {
        too_strong.push_back(strength);
      }
    }
  }
}

void Search::rule_out(const Plan& plan) {
  Clause clause;
  for (size_t knob = 0; knob < knobs_.size(); ++knob) {
    for (size_t setting = 0; setting < knobs_[knob].settings.size(); ++setting) {
      if (setting != plan[knob]) clause.push_back({knob, setting});
    }
  }
  maxsat_.add(std::move(clause));
}

// An alternative has to do without one of the edits, or with a weaker one.
void Search::rule_out_with_stronger(const Plan& plan) {
  Clause clause;
  for (size_t knob = 0; knob < knobs_.size(); ++knob) {
    const Knob& each = knobs_[knob];
    if (maxsat_.cost({knob, plan[knob]}) == 0) continue;
    const bool removes = !covers(each.strength(plan[knob]), each.strength(each.current)) && task_.goal == Goal::Repair;
    for (size_t setting = 0; setting < each.settings.size(); ++setting) {
      if (removes ? setting != plan[knob] : !covers(each.strength(setting), each.strength(plan[knob])))
        clause.push_back({knob, setting});
    }
  }
  maxsat_.add(std::move(clause));
}

std::optional<std::string> Search::finding_under(const Plan& plan) {
  const SourceMap& source = candidates_.code.source;
  for (const Counterexample& example : examples_) {
    if (example.survives(plan)) return describe(source, example.finding());
  }
  const Result result = check(plan);
  if (result.verdict != Verdict::Violation) return std::nullopt;
  return describe(source, result.findings[0]);
}

bool Search::promotes_data(size_t knob) const {
  const auto is_flag = [&](const Target& target) {
    return waiting_.contains(target.slot) || flag_sites_.contains(target.slot);
  };
  return knobs_[knob].kind == EditKind::Atomic && std::ranges::none_of(knobs_[knob].targets, is_flag);
}

bool Search::promotion_may_help() { return !task_.promote_plain && maxsat_.cheapest(fixed(true)); }

std::vector<bool> Search::fixed(bool promotes_plain) const {
  std::vector<bool> is_fixed(knobs_.size());
  for (size_t knob = 0; knob < knobs_.size(); ++knob)
    is_fixed[knob] = forbidden_.contains(knob) || (!promotes_plain && promotes_data(knob));
  return is_fixed;
}

}  // namespace gpubmc::repair
