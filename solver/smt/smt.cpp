// What a search amounts to: a verdict, or a set of final states.
#include "solver/smt/smt.hpp"

#include <algorithm>

#include "core/buffering/load_buffering.hpp"
#include "core/model/final_states.hpp"
#include "encoder/queries/final_states.hpp"
#include "solver/smt/deepening.hpp"
#include "solver/smt/reach.hpp"

namespace gpubmc::smt {
namespace {

using encoder::Term;

constexpr const char* kNoAgentsUnderPtx =
    "PTX's model has no direct encoding for asynchronous operations or another block's shared memory; use the default "
    "--model";

// A search may switch a reduction off, which is no business of the caller's.
class OptionsKeeper {
 public:
  explicit OptionsKeeper(Context& context) : context_(context), kept_(context.options) {}
  OptionsKeeper(const OptionsKeeper&) = delete;
  OptionsKeeper& operator=(const OptionsKeeper&) = delete;
  ~OptionsKeeper() { context_.options = kept_; }

 private:
  Context& context_;
  Options kept_;
};

bool can_stop_a_thread(Queries& queries, FindingKind kind) {
  std::vector<Term> conditions;
  for (const encoder::Goal& goal : goals_of(queries.relations(), kind)) {
    if (goal.sites[1] == kNone<SiteId>) conditions.push_back(goal.holds);
  }
  return queries.reach(conditions, "a thread stopped by " + std::string(name(kind))).has_value();
}

// Whether a run on the answer's inputs meets all assumptions, though the answer itself may have wrong floating-point
// results.
bool really_meets_assumptions(const Code& code, const Context& context, const ReplayedModel& answer) {
  if (answer.is_real()) return true;
  const Replay run = replay(code, context.options, context.budget, answer.candidate.witness);
  return !run.violated && unstuck_threads(*run.execution).empty() &&
         run.execution->events.size() < answer.candidate.witness.max_events &&
         std::ranges::none_of(
             run.execution->threads, [](const auto& thread) { return thread.second.ending == Ending::Assume; });
}

void list_states(const Code& code, Queries& queries, const std::vector<Observed>& observed, Outcomes& found) {
  encoder::Relations& relations = queries.relations();
  std::vector<Term> values;
  for (const auto& [object, offset, size] : observed) {
    const StaticObject& variable = code.objects[index(object)];
    values.push_back(relations.order().final_value({object, variable.unknown_contents, variable.contents},
                                                   encoder::concrete_extent(offset, size)));
  }
  const Term is_new = queries.formula().fresh();
  queries.formula().add({!is_new, all_exit(relations)});
  while (std::optional<ReplayedModel> answer = queries.reach(std::array{is_new}, "another final state")) {
    if (answer->is_approximate) throw LimitReached("a final state rests on floating-point results of unknown operands");
    if (!answer->is_real()) throw LimitReached("an execution is too long to replay to its final state");
    std::vector<uint64_t> state;
    std::vector<Term> differs{!is_new};
    for (const Term value : values) {
      state.push_back(answer->candidate.model[value]);
      differs.push_back(!relations.terms.equal(value, Term::constant(state.back(), value.width)));
    }
    found.states.insert(state);
    queries.formula().add(differs);
  }
}

Evidence solve(const Code& code, Context& context, Shortcut shortcut = {}) {
  Deepening search(code, context, std::move(shortcut));
  Evidence& evidence = search.evidence;
  bool orders_threads = false;
  search.run([&](Queries& queries) {
    if (!evidence.findings.empty() || evidence.gap) return;
    evidence.meets_assumptions = true;
    std::optional<ReplayedModel> answer;
    if (const Term is_uncut = escapes_assumptions(queries.relations()); is_uncut != encoder::kTrue) {
      answer = queries.reach(std::array{is_uncut}, "an execution that meets all assumptions");
      evidence.meets_assumptions = answer.has_value();
      if (answer && !really_meets_assumptions(code, context, *answer)) {
        evidence.gap =
            "no execution was shown to meet all assumptions, since floating-point results are not computed for unknown "
            "operands, so there may have been nothing to check; give inputs that meet them with --arg";
      }
    }
    evidence.stopped_by = {};
    for (const FindingKind kind : kFindingKinds) {
      if (!is_race(kind) && !context.options.kinds.has(kind) && can_stop_a_thread(queries, kind))
        evidence.stopped_by.add(kind);
    }
    evidence.stops_all =
        evidence.stopped_by != FindingKinds{} &&
        !queries.reach(std::array{queries.relations().program.gets_through}, "a thread of each launch that exits");
    if (evidence.meets_assumptions) evidence.reached = reached_in(queries, answer ? &answer->candidate.model : nullptr);
    orders_threads = !queries.relations().program.derived.symmetry_orders.empty();
  });
  // Symmetry keeps the findings, but not which launch a thread that gets through is in.
  if (evidence.stops_all && orders_threads) {
    context.options.disable(Reduction::Symmetry);
    return solve(code, context);
  }
  return std::move(evidence);
}

// The protocol prover knows PTX's stronger rules, and proves race freedom. So it may stand in if no load is buffered.
Options for_protocols(const Options& options) {
  if (options.rules().has(kRc11Axioms)) return options;
  Options acyclic = with_races(options);
  acyclic.model = Model::AcyclicPtx;
  return acyclic;
}

Evidence solve_under_ptx(const Code& code, Context& context, ProtocolAttempt& attempt) {
  if (code.is_asynchronous) return {.gap = kNoAgentsUnderPtx};
  try {
    if (context.options.allows(Reduction::Protocols) &&
        !possible_load_buffering(code, Question::Findings, context.budget))
      attempt.start(std::make_shared<Registry>(code), {});
  } catch (const LimitReached& limit) {
    return {.gap = limit.what()};
  }
  return solve(code, context);
}

}  // namespace

Result check(const Code& code, Context& context) {
  ProtocolAttempt attempt(code, {for_protocols(context.options), context.budget});
  Context own{context.options, attempt.solver_budget()};
  Evidence evidence = context.options.rules().has(kRc11Axioms)
                          ? solve(code, own, {context.options.uses(Reduction::Protocols) ? &attempt : nullptr})
                          : solve_under_ptx(code, own, attempt);
  const bool is_settled =
      !evidence.gap || evidence.error || (!evidence.findings.empty() && !context.options.all_findings);
  std::optional<Evidence> proof = attempt.finish(is_settled, own.stats);
  if (proof && !attempt.open_races().empty()) {
    Context listing{context.options, context.budget};
    Evidence listed = solve(code, listing, {.all_possible = attempt.open_races()});
    if (!listed.gap || listed.findings.size() >= evidence.findings.size()) evidence = std::move(listed);
    const std::string protocols(name(Reduction::Protocols));
    listing.stats.reductions[protocols] = own.stats.reductions[protocols];
    merge(own.stats, listing.stats);
  } else if (proof && evidence.findings.empty()) {
    evidence = std::move(*proof);
    for (const ReductionInfo& info : kReductions) own.close_reduction_stats(info.reduction);
  }
  merge(context.stats, own.stats);
  return verdict_from(std::move(evidence), context.options, "smt");
}

Result check_pipeline(const Code& code, Context& context) {
  return verdict_from(solve(code, context, {.needs_pipelines = true}), context.options, "smt");
}

std::optional<Result> prove_protocol(const Code& code, Context& context) {
  if (possible_load_buffering(code, Question::Findings, context.budget)) return std::nullopt;
  Context own{for_protocols(context.options), context.budget};
  Registry registry(code);
  std::optional<Evidence> proof = protocol::prove(code, own, registry, {}, [] {});
  if (!proof) return std::nullopt;
  for (const ReductionInfo& info : kReductions) own.close_reduction_stats(info.reduction);
  merge(context.stats, own.stats);
  return verdict_from(std::move(*proof), context.options, "smt");
}

Outcomes outcomes(const Code& code, Context& context, const std::vector<Observed>& observed) {
  if (code.is_asynchronous && !context.options.rules().has(kRc11Axioms))
    return {.incomplete_reason = kNoAgentsUnderPtx};
  const OptionsKeeper keeper(context);
  // Every write may be the last, whether or not a thread looks at it.
  context.options.disable(Reduction::Slice);
  context.options.disable(Reduction::Footprints);
  context.options.disable(Reduction::Symmetry);
  context.options.all_findings = true;
  Outcomes found;
  Deepening search(code, context);
  search.want_final_states(observed);
  search.run([&](Queries& queries) { list_states(code, queries, observed, found); });
  if (search.evidence.error) throw InputError(*search.evidence.error);
  for (const Finding& finding : search.evidence.findings) found.kinds.add(finding.kind);
  found.incomplete_reason = search.evidence.gap.value_or("");
  return found;
}

}  // namespace gpubmc::smt
