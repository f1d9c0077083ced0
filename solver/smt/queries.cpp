#include "solver/smt/queries.hpp"

#include <algorithm>

namespace gpubmc::smt {
namespace {

using encoder::Goal;
using encoder::Term;

constexpr unsigned kMaxFloatRounds = 24;
// Once a witness is used up, its spinning threads try again in replay, perhaps for ever.
constexpr uint64_t kSpareEvents = 20'000;
constexpr uint64_t kEventsPerAccess = 8;

}  // namespace

Queries::Queries(const Code& code, const encoder::Program& program, Context& context,
                 std::shared_ptr<Registry> registry)
    : code_(code), program_(program), context_(context), registry_(std::move(registry)), problem_(program, context) {}

std::optional<ReplayedModel> Queries::witness(std::span<const Goal> goals) {
  std::vector<Term> conditions;
  conditions.reserve(goals.size());
  for (const Goal& goal : goals) conditions.push_back(goal.holds);
  FindingKinds kinds;
  for (const Goal& goal : goals) kinds.add(goal.kind);
  question_.clear();
  for (const FindingKind kind : kFindingKinds) {
    if (kinds.has(kind)) question_ += (question_.empty() ? "" : " or ") + std::string(name(kind));
  }
  return find_any(conditions, goals);
}

std::optional<ReplayedModel> Queries::reach(std::span<const Term> conditions, const std::string& what) {
  question_ = what;
  return find_any(conditions, {});
}

// Given a long disjunction, a SAT solver decides everything else before it tries a member, and does so again for each.
std::optional<ReplayedModel> Queries::find_any(std::span<const Term> conditions, std::span<const Goal> goals) {
  if (conditions.size() <= context_.options.thresholds.goals_asked_together ||
      std::ranges::find(conditions, encoder::kTrue) != conditions.end())
    return find(formula().any_of(conditions), goals);
  Progress& progress = context_.budget.progress();
  progress.begin(Progress::Phase::Solving, conditions.size());
  for (const Term condition : conditions) {
    ++progress.done;
    if (refuted_.contains(condition)) continue;
    if (std::optional<ReplayedModel> answer = find(condition, goals)) return answer;
    refuted_.insert(condition);
  }
  return std::nullopt;
}

std::optional<ReplayedModel> Queries::find(Term assumption, std::span<const Goal> goals) {
  if (assumption == encoder::kFalse) return std::nullopt;
  for (;; ++context_.stats.counts["refinement rounds"]) {
    std::optional<encoder::Candidate> candidate = problem_.solve(assumption, question_);
    if (!candidate) return std::nullopt;
    ReplayedModel answer{std::move(*candidate)};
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
      answer.is_cut_short = answer.replay.execution->events.size() >= witness.max_events;
    }
    const std::optional<Axiom> violated = answer.replay.violated;
    if (violated && problem_.refine(*violated, answer.candidate)) continue;
    if (!goals.empty() && !answer.replay.findings.empty() && !context_.options.all_findings) return answer;
    answer.is_approximate = formula().correct_floats(model);
    const bool is_shown = std::ranges::any_of(answer.replay.findings, [&](const Finding& finding) {
      return met == goals.end() ||
             finding_key(code_.source, finding) == finding_key(code_.source, met->kind, met->sites[0], met->sites[1]);
    });
    if (answer.is_approximate && !is_shown && ++float_rounds_ <= kMaxFloatRounds) continue;
    if (!violated || answer.is_approximate || answer.is_cut_short) return answer;
    // The formula has this axiom. Blocking the model would hide a mistake in its encoding, so that is done only for the
    // gap that encoder/axioms/seq_cst.cpp describes.
    if (context_.options.uses(Reduction::Footprints) || *violated != Axiom::SeqCst ||
        context_.options.rules().seq_cst_fences_synchronise)
      throw TooCoarse("a witness breaks the axiom " + std::string(name(*violated)) + ", which its formula has");
    problem_.exclude(answer.candidate);
  }
}

}  // namespace gpubmc::smt
