// Binds the engines to the portfolio.
#include "solver/solver.hpp"

#include <algorithm>
#include <set>

#include "core/ir/as_ptx.hpp"
#include "solver/dpor/dpor.hpp"
#include "solver/portfolio.hpp"
#include "solver/ptx_model.hpp"
#include "solver/residency/residency.hpp"
#include "solver/smt/smt.hpp"
#include "solver/summaries_first.hpp"
#include "solver/summary/engine.hpp"

namespace gpubmc::solver {
namespace {

// Beside SMT, DPOR is there for the small programs and the shallow bugs. Its vectors may briefly take twice their size.
constexpr uint64_t kCompanionMegabytes = 192;
constexpr uint64_t kCompanionShare = 8;
constexpr double kBugSearchSeconds = 10;

dpor::Tuning as_companion(const Budget& budget) {
  const uint64_t share = budget.megabytes().value_or(UINT64_MAX) / kCompanionShare;
  return {.max_bytes = std::min(kCompanionMegabytes, share) << 20};
}

Result run_explicitly(const Code& code, Context& context, Engine engine) {
  if (engine == Engine::Smt) return smt::check(code, context);
  context.budget.progress().begin(Progress::Phase::Exploring);
  if (engine == Engine::Dpor) return dpor::check(code, context);
  std::atomic<bool> smt_has_ended = false;
  const auto solve = [&](Context& own) {
    Result result = smt::check(code, own);
    smt_has_ended = true;
    own.budget.progress().begin(Progress::Phase::Exploring);
    return result;
  };
  Result result = run_portfolio(context, engine, solve, [&](Context& own, bool is_alone) {
    dpor::Tuning tuning = is_alone ? dpor::Tuning{} : as_companion(context.budget);
    tuning.other_engine_has_ended = &smt_has_ended;
    return dpor::check(code, own, tuning);
  });
  std::set<FindingKey> seen;
  std::vector<Finding> distinct;
  for (Finding& finding : result.findings) {
    if (seen.insert(finding_key(code.source, finding)).second) distinct.push_back(std::move(finding));
  }
  result.findings = std::move(distinct);
  return result;
}

Result run_all_resident(const Code& code, Context& context, Engine engine) {
  if (engine == Engine::Summary) return summary::check(code, context);
  if (engine != Engine::Auto || !context.options.uses(Reduction::Summaries))
    return run_explicitly(code, context, engine);
  return run_summaries_first(code, context, [&](Context& own) { return run_explicitly(code, own, engine); });
}

Result run_engine(const Code& code, Context& context, Engine engine) {
  return residency::check(code, context,
                          [&](const Code& searched, Context& own) { return run_all_resident(searched, own, engine); });
}

// For a list of all findings, in place of any other reason why it may lack some.
void mark_as_partial(Result& result, const std::string& reason) {
  if (!result.reason.empty())
    std::erase_if(result.notes, [&](const std::string& note) { return note.ends_with(result.reason); });
  result.reason = reason;
  result.notes.push_back("there may be more findings: " + reason);
}

Result check_variant(const Code& code, Context& context, Engine engine) {
  if (code.incomplete_reason.empty()) return run_engine(code, context, engine);
  // No search can end in `verified`, so one for findings is kept short, unless a single engine is asked for.
  const bool is_short = engine == Engine::Auto || engine == Engine::Both;
  const Budget budget(is_short ? std::optional(kBugSearchSeconds) : std::nullopt, std::nullopt, &context.budget);
  Context bug_search{context.options, budget, context.stats};
  Result result = run_engine(code, bug_search, engine);
  context.stats.counts = std::move(bug_search.stats.counts);
  context.stats.reductions = std::move(bug_search.stats.reductions);
  // One by one, since a timer that is still running points into this map.
  for (const auto& [phase, seconds] : bug_search.stats.seconds) context.stats.seconds[phase] = seconds;
  const bool is_open = result.verdict != Verdict::Error && !result.reason.empty();
  const bool was_cut = is_open && budget.spent() && !context.budget.spent();
  if (result.verdict == Verdict::Violation) {
    if (context.options.all_findings && (!is_open || was_cut)) mark_as_partial(result, code.incomplete_reason);
  } else if (result.verdict == Verdict::Verified || was_cut) {
    result.verdict = Verdict::Inconclusive;
    result.reason = code.incomplete_reason;
  }
  if (was_cut) result.notes.emplace_back("the search for findings was cut short; --engine dpor goes on to --timeout");
  return result;
}

Result check_variants(const Code& code, Context& context, Engine engine) {
  Result result = check_variant(code, context, engine);
  if (code.variants == 1) return result;
  Code variant = code;
  for (uint8_t value = 1; value < code.variants && result.verdict == Verdict::Verified; ++value) {
    variant.objects[index(code.variant)].contents = {value};
    const Concessions earlier = result.concessions;
    const Reached reached = result.reached;
    result = check_variant(variant, context, engine);
    unite(result.reached, reached);
    result.concessions.add(earlier);
  }
  if (result.verdict == Verdict::Violation && context.options.all_findings)
    mark_as_partial(result, "the other lanes that `elect.sync` may choose were not tried");
  return result;
}

// The states of a litmus test are few, and only DPOR counts executions: it goes first.
Outcomes list_outcomes(const Code& code, Context& context, Engine engine, const std::vector<Observed>& observed) {
  if (engine == Engine::Summary) throw InputError("the summaries list no final states; use another --engine");
  if (engine == Engine::Smt) return smt::outcomes(code, context, observed);
  Outcomes explored = dpor::outcomes(code, context, observed);
  if (engine == Engine::Dpor || (engine == Engine::Auto && explored.incomplete_reason.empty())) return explored;
  Outcomes solved = smt::outcomes(code, context, observed);
  if (!solved.incomplete_reason.empty()) return explored;
  if (!explored.incomplete_reason.empty()) return solved;
  if (explored.states == solved.states && explored.kinds == solved.kinds) return explored;
  const auto summary = [](const Outcomes& found, const char* name) {
    Result result{.reason = std::to_string(found.states.size()) + " final states", .engine = name};
    for (const FindingKind kind : kFindingKinds) {
      if (found.kinds.has(kind)) result.reason += ", " + std::string(gpubmc::name(kind));
    }
    return result;
  };
  throw Disagreement("the engines disagree on the final states or the findings", summary(solved, "smt"),
                     summary(explored, "dpor"));
}

}  // namespace

Result check(const Code& code, Context& context, Engine engine) {
  const auto run = [&](const Code& given, Context& own) { return check_variants(given, own, engine); };
  return context.options.rules().has(kRc11Axioms) ? run(code, context) : check_under_ptx(code, context, engine, run);
}

Outcomes outcomes(const Code& code, Context& context, Engine engine, const std::vector<Observed>& observed) {
  if (context.options.rules().has(kRc11Axioms)) return list_outcomes(code, context, engine, observed);
  return list_outcomes(as_ptx(code), context, engine, observed);
}

}  // namespace gpubmc::solver
