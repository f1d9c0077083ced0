#include "solver/portfolio.hpp"

#include <algorithm>
#include <future>

#include "solver/dpor/dpor.hpp"

namespace gpubmc::solver {
namespace {

bool is_conclusive(const Result& result) {
  return result.verdict == Verdict::Verified || result.verdict == Verdict::Violation;
}

// A list of all findings that may lack some is worth waiting for the other engine.
bool is_whole(const Result& result) {
  return result.verdict == Verdict::Verified || (result.verdict == Verdict::Violation && result.reason.empty());
}

// An error names a construct that stands in the way of any engine. Of two reasons to be inconclusive SMT's is the more
// useful: DPOR's is often only that the program is large or has unknown inputs.
Result better_of(Result smt, Result dpor) {
  const auto merit = [](const Result& result) {
    return std::tuple(is_conclusive(result), is_whole(result), result.findings.size(),
                      result.verdict == Verdict::Error);
  };
  return merit(dpor) > merit(smt) ? std::move(dpor) : std::move(smt);
}

class Portfolio {
 public:
  Portfolio(Context& context, Engine engine)
      : context_(context),
        races_(engine == Engine::Auto),
        smt_budget_(&context.budget),
        dpor_budget_(&context.budget),
        smt_context_{context.options, smt_budget_},
        dpor_context_{context.options, dpor_budget_} {
    dpor_context_.options.jobs = 1;
  }

  Result run(const SmtRun& smt, const DporRun& dpor) {
    // The future's destructor waits, so the contexts outlive the thread even when SMT throws.
    auto companion =
        std::async(std::launch::async, [&] { return enter([&] { return dpor(dpor_context_, false); }, smt_budget_); });
    Result solved = enter([&] { return smt(smt_context_); }, dpor_budget_);
    const bool takes_over = !is_whole(solved) && !context_.budget.spent();
    Result explored = companion.get();
    merge(context_.stats, smt_context_.stats);
    if (takes_over && dpor_context_.stats.counts.erase(dpor::kOutOfMemory) != 0) {
      dpor_context_.options.jobs = context_.options.jobs;
      explored = dpor(dpor_context_, true);
    }
    merge(context_.stats, dpor_context_.stats);
    return conclude(std::move(solved), std::move(explored));
  }

 private:
  Result enter(const std::function<Result()>& engine, Budget& rival) {
    try {
      Result result = engine();
      if (races_ && is_whole(result)) rival.cancel();
      return result;
    } catch (...) {
      rival.cancel();
      throw;
    }
  }

  Result conclude(Result solved, Result explored) const {
    const bool both_answered = is_conclusive(solved) && is_conclusive(explored);
    if (both_answered && solved.verdict != explored.verdict) {
      const std::string message = "the engines disagree: SMT answers " + std::string(name(solved.verdict)) +
                                  " and DPOR answers " + std::string(name(explored.verdict));
      throw Disagreement(message, std::move(solved), std::move(explored));
    }
    const Result& silent = is_conclusive(solved) ? explored : solved;
    const std::string unconfirmed = "the other engine, " + silent.engine + ", gave no verdict: " + silent.reason;
    std::vector<Finding> of_both = solved.findings;
    of_both.insert(of_both.end(), explored.findings.begin(), explored.findings.end());
    Result result = better_of(std::move(solved), std::move(explored));
    // Every finding has been replayed, so one that only the other engine met is no less real.
    if (context_.options.all_findings) result.findings.insert(result.findings.end(), of_both.begin(), of_both.end());
    if (!races_ && both_answered) result.engine = name(Engine::Both);
    if (!races_ && !both_answered && is_conclusive(result)) result.notes.push_back(unconfirmed);
    return result;
  }

  Context& context_;
  bool races_;
  Budget smt_budget_;
  Budget dpor_budget_;
  Context smt_context_;
  Context dpor_context_;
};

}  // namespace

Result run_portfolio(Context& context, Engine engine, const SmtRun& smt, const DporRun& dpor) {
  return Portfolio(context, engine).run(smt, dpor);
}

}  // namespace gpubmc::solver
