#include "solver/smt/inquiry.hpp"

#include <algorithm>

namespace gpubmc::smt {
namespace {

using encoder::Goal;
using encoder::Term;

constexpr size_t kMaxAskedTogether = 8;
constexpr unsigned kMaxFloatRounds = 24;
// A thread that the unroller cut off runs on in replay, perhaps for ever.
constexpr uint64_t kSpareEvents = 20'000;
constexpr uint64_t kEventsPerAccess = 8;

}  // namespace

Inquiry::Inquiry(const Code& code, const encoder::Program& program, Context& context,
                 std::shared_ptr<Registry> registry)
    : code_(code),
      program_(program),
      context_(context),
      registry_(std::move(registry)),
      problem_(program, context.options, context.budget, context.stats) {}

std::optional<Answer> Inquiry::witness(std::span<const Goal> goals) {
  std::vector<Term> conditions;
  conditions.reserve(goals.size());
  for (const Goal& goal : goals) conditions.push_back(goal.holds);
  return find_any(conditions, goals);
}

std::optional<Answer> Inquiry::reach(std::span<const Term> conditions) { return find_any(conditions, {}); }

// Given a long disjunction, a SAT solver decides everything else before it tries a member, and does so again for each.
std::optional<Answer> Inquiry::find_any(std::span<const Term> conditions, std::span<const Goal> goals) {
  if (conditions.size() <= kMaxAskedTogether || std::ranges::find(conditions, encoder::kTrue) != conditions.end())
    return find(formula().any_of(conditions), goals);
  Progress& progress = context_.budget.progress();
  progress.begin(Progress::Phase::Solving, conditions.size());
  for (const Term condition : conditions) {
    ++progress.done;
    if (refuted_.contains(condition)) continue;
    if (std::optional<Answer> answer = find(condition, goals)) return answer;
    refuted_.insert(condition);
  }
  return std::nullopt;
}

std::optional<Answer> Inquiry::find(Term assumption, std::span<const Goal> goals) {
  for (;; ++context_.stats.counts["refinement rounds"]) {
    std::optional<encoder::Candidate> candidate = problem_.solve(assumption);
    if (!candidate) return std::nullopt;
    Answer answer{std::move(*candidate)};
    Witness& witness = answer.candidate.witness;
    encoder::Valuation& model = answer.candidate.model;
    witness.registry = registry_;
    const auto met = std::ranges::find_if(goals, [&](const Goal& goal) { return model.holds(goal.holds); });
    if (met != goals.end()) witness.focus.assign(met->threads.begin(), met->threads.end());
    if (goals.empty())
      witness.max_events = std::min(witness.max_events, kSpareEvents + kEventsPerAccess * program_.accesses);
    if (!goals.empty() || !witness.steps.empty()) {
      const PhaseTimer timer(context_.stats, "replay");
      answer.replay = replay(code_, context_.options, context_.budget, witness);
      // A thread that runs on past its bound can take what the model gave to another. A deeper round will tell.
      const auto is_cut = [&](const encoder::Stop& stop) {
        return stop.ending == Ending::Bound && model.holds(stop.guard);
      };
      answer.is_cut_short =
          answer.replay.execution->events.size() >= witness.max_events || std::ranges::any_of(program_.stops, is_cut);
    }
    const std::optional<Axiom> violated = answer.replay.violated;
    if (violated && problem_.require(*violated)) continue;
    if (!goals.empty() && !answer.replay.findings.empty() && !context_.options.all_findings) return answer;
    answer.is_approximate = formula().correct_floats(model);
    if (answer.is_approximate && answer.replay.findings.empty() && ++float_rounds_ <= kMaxFloatRounds) continue;
    if (!violated || answer.is_approximate || answer.is_cut_short) return answer;
    if (context_.options.uses(Reduction::Footprints))
      throw TooCoarse("a witness breaks the axiom " + std::string(name(*violated)));
    problem_.exclude(answer.candidate);
  }
}

}  // namespace gpubmc::smt
