#include "solver/summaries_first.hpp"

#include <future>

#include "core/execution/grid.hpp"
#include "core/execution/open_launch.hpp"
#include "solver/solver.hpp"
#include "solver/summary/engine.hpp"

namespace gpubmc::solver {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds kLeastHeadStart{0.2};
constexpr Seconds kMostHeadStart{10};
constexpr double kUnrolledPerSecond = 2e7;  // instructions

bool is_final(const Result& result, const Options& options) {
  return result.verdict == Verdict::Verified ||
         (result.verdict == Verdict::Violation && (!options.all_findings || result.reason.empty()));
}

}  // namespace

Result run_summaries_first(const Code& code, Context& context, const std::function<Result(Context&)>& others) {
  const auto start = std::chrono::steady_clock::now();
  Budget summary_budget(&context.budget);
  Budget others_budget(&context.budget);
  Context own{context.options, summary_budget};
  std::atomic<double> work = 0;
  // The future's destructor waits, so all these outlive the thread.
  const std::shared_future<Result> summarised = std::async(std::launch::async, [&] {
    Result result = summary::check(code, own, &work);
    if (is_final(result, own.options)) others_budget.cancel();
    return result;
  });
  const auto has_ended_by = [&](Seconds time) {
    return summarised.wait_until(start + time) == std::future_status::ready;
  };
  bool has_ended = false;
  for (Seconds waited{}; !has_ended;) {
    const Seconds allowed = std::min(kLeastHeadStart + Seconds(work / kUnrolledPerSecond), kMostHeadStart);
    if (allowed <= waited) break;
    has_ended = has_ended_by(waited = allowed);
  }

  Result result;
  context.reset_reduction_stats();
  if (!has_ended || !is_final(summarised.get(), context.options)) {
    const bool has_findings = has_ended && summarised.get().verdict == Verdict::Violation;
    const Budget budget(has_findings ? std::optional(kListSeconds) : std::nullopt, std::nullopt, &others_budget);
    Context rest{context.options, budget};
    try {
      result = others(rest);
    } catch (...) {
      summary_budget.cancel();
      throw;
    }
    merge(context.stats, rest.stats);
  }
  const bool is_too_large = result.verdict == Verdict::Error && result.reason.ends_with(kTooManyThreads);
  const bool is_settled = is_final(result, context.options) || (result.verdict == Verdict::Error && !is_too_large);
  const bool is_overtaken = is_settled && !has_ended_by({});
  if (is_overtaken) summary_budget.cancel();
  const Result& summary = summarised.get();
  merge(context.stats, own.stats);
  ReductionStats& record = context.stats.reductions[std::string(name(Reduction::Summaries))] = {};
  if (!is_settled && summary.verdict != Verdict::Inconclusive) {
    record.effects["verdicts"] = 1;
    if (const auto counters = own.stats.counts.find("summarised counters"); counters != own.stats.counts.end())
      context.applied(Reduction::Reservations, "counters", counters->second);
    return summary;
  }
  record.obstacles.push_back(is_overtaken || summary.reason.empty() ? "another engine was quicker" : summary.reason);
  if (is_too_large || result.reason.ends_with(kOpenLaunch) ||
      (result.verdict == Verdict::Inconclusive && context.budget.spent() && summary.reason != result.reason))
    result.notes.push_back("the program could not be summarised: " + summary.reason);
  return result;
}

}  // namespace gpubmc::solver
