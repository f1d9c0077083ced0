#include "solver/ptx_model.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "core/buffering/load_buffering.hpp"
#include "core/buffering/needed_reads.hpp"
#include "core/ir/as_ptx.hpp"
#include "core/model/fence_orders.hpp"
#include "solver/smt/smt.hpp"

namespace gpubmc::solver {
namespace {

constexpr std::chrono::seconds kHeadStart{1};

class PtxCheck {
 public:
  PtxCheck(const Code& code, Context& context, const std::function<Result(const Code&, Context&)>& run)
      : code_(as_ptx(code)), context_(context), run_(run) {}

  Result run(Engine engine) {
    if (context_.options.uses(Reduction::Portability)) {
      if (std::optional<Result> proof = ask_rc11(engine)) {
        record_ = {.obstacles = {"the protocol prover was quicker"}};
        return *proof;
      }
      const bool carries_over = is_portable();
      record_.emplace();
      if (carries_over) record_->effects["verdicts"] = 1;
      if (carries_over) return portable_;
      record_->obstacles.push_back(obstacle_);
    }
    Result own = engine == Engine::Summary ? without_proof() : run_itself();
    if (own.verdict != Verdict::Inconclusive) return own;
    if (portable_.verdict == Verdict::Violation && !portable_.findings.empty()) return partial_list();
    if (portable_.verdict == Verdict::Verified)
      own.notes.push_back("it is verified under scoped RC11, but " + obstacle_);
    return own;
  }

  void record() const {
    if (!record_) return;
    if (context_.stats.reductions.empty()) context_.reset_reduction_stats();
    context_.stats.reductions[std::string(name(Reduction::Portability))] = *record_;
  }

 private:
  Result run_as(Options options, Model model, const Budget& budget) {
    options.model = model;
    Context own{options, budget};
    Result result = run_(code_, own);
    context_.stats.reductions.clear();
    merge(context_.stats, own.stats);
    return result;
  }

  // Scoped RC11 may search long for a finding that is none here. So the protocol prover joins in, and may give a proof.
  std::optional<Result> ask_rc11(Engine engine) {
    const bool may_prove = (engine == Engine::Auto || engine == Engine::Smt) && !code_.is_asynchronous &&
                           context_.options.allows(Reduction::Protocols) && has_atomic_read(code_);
    Budget rc11_budget(&context_.budget);
    Budget prover_budget(&context_.budget);
    Context prover{context_.options, prover_budget};
    // The future's destructor waits, so all these outlive the thread.
    std::future<Result> portable = std::async(may_prove ? std::launch::async : std::launch::deferred, [&] {
      Result result = run_as(with_races(prover.options), Model::ScopedRc11, rc11_budget);
      prover_budget.cancel();
      return result;
    });
    std::optional<Result> proof;
    try {
      if (portable.wait_for(kHeadStart) == std::future_status::timeout) proof = smt::prove_protocol(code_, prover);
    } catch (const LimitReached&) {
      proof.reset();
    }
    if (proof) rc11_budget.cancel();
    portable_ = portable.get();
    merge(context_.stats, prover.stats);
    return proof;
  }

  Result run_itself() {
    const Budget budget(portable_.findings.empty() ? std::nullopt : std::optional(kListSeconds), std::nullopt,
                        &context_.budget);
    return run_as(context_.options, context_.options.model, budget);
  }

  Result without_proof() const {
    return {.reason = "the summaries know only scoped RC11" + (obstacle_.empty() ? "" : ", and " + obstacle_) +
                      "; use another --engine",
            .engine = std::string(name(Engine::Summary))};
  }

  Result partial_list() {
    if (context_.options.all_findings) {
      portable_.reason = obstacle_;
      portable_.notes = {"there may be more findings: " + obstacle_};
    }
    return portable_;
  }

  // Leaves only the findings that PTX's model has, and says whether the answer is then the one for that model.
  bool is_portable() {
    try {
      const Result found = portable_;
      const bool has_all = keep_findings();
      if (!portable_.findings.empty() && !context_.options.all_findings) return true;
      if (!has_all) return false;
      if (std::ranges::any_of(found.findings, is_race, &Finding::kind)) {
        obstacle_ = "the two models differ after a race";
        if (!has_harmless_races(found)) return false;
        if (context_.options.kinds != with_races(context_.options).kinds) {
          portable_ = run_as(context_.options, Model::ScopedRc11, context_.budget);
          if (!keep_findings()) return false;
        }
      }
      const std::optional<std::string> cycle = possible_load_buffering(code_, Question::Findings, context_.budget);
      obstacle_ = cycle.value_or("");
      return !cycle;
    } catch (const LimitReached& limit) {
      obstacle_ = limit.what();
      return portable_.verdict == Verdict::Inconclusive;
    }
  }

  bool has_harmless_races(const Result& found) {
    if (!are_unobserved(code_, found.findings)) return false;
    if (context_.options.all_findings) return found.reason.empty();
    Options listing = with_races(context_.options);
    listing.all_findings = true;
    const Result all = run_as(listing, Model::ScopedRc11, Budget(kListSeconds, std::nullopt, &context_.budget));
    return all.verdict == Verdict::Violation && all.reason.empty() && are_unobserved(code_, all.findings);
  }

  // Says whether PTX's model has all those of the kinds that are checked for.
  bool keep_findings() {
    bool has_all = true;
    for (const Finding& finding : std::exchange(portable_.findings, {})) {
      if (!context_.options.kinds.has(finding.kind)) continue;
      const std::optional<Finding> same = under_ptx(finding, context_.budget);
      if (same) portable_.findings.push_back(*same);
      has_all = has_all && same;
    }
    obstacle_ = "PTX's axioms did not accept a finding of scoped RC11";
    return has_all;
  }

  const Code code_;
  Context& context_;
  const std::function<Result(const Code&, Context&)>& run_;
  Result portable_;
  std::string obstacle_;
  std::optional<ReductionStats> record_;
};

}  // namespace

Result check_under_ptx(const Code& code, Context& context, Engine engine,
                       const std::function<Result(const Code&, Context&)>& run) {
  PtxCheck check(code, context, run);
  Result result = check.run(engine);
  check.record();
  result.reached.resize(std::min<size_t>(result.reached.size(), code.instruction_count));
  return result;
}

}  // namespace gpubmc::solver
