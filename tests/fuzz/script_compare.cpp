// Holds the engines against the oracle, and against each other, on one asynchronous program.
#include <fmt/format.h>

#include <algorithm>

#include "solver/dpor/dpor.hpp"
#include "tests/fuzz/checks.hpp"

namespace gpubmc::fuzz {
namespace {

using solver::Engine;

constexpr uint64_t kMostExecutionsForSmt = 500;

bool mentions(const std::string& reason, const char* words) { return reason.find(words) != std::string::npos; }

// DPOR stops at a race with an agent, or between accesses of different sizes.
bool stops_at_race(const std::string& reason) { return mentions(reason, "does not follow a race"); }

class Comparison : public Checks {
 public:
  Comparison(const Script& script, uint64_t seed, const Settings& settings, Counts& counts)
      : Checks(seed, settings, counts), script_(script) {}

 private:
  void all_checks() override {
    begin("lowering of scripts");
    ScriptCode lowered = lower(script_);
    if (!establish_truth(lowered)) return;
    const bool is_correct = truth_.outcomes.kinds == FindingKinds{};
    ++counts_[fmt::format("scripts of {}, {}", script_.idiom, is_correct ? "correct" : "with a finding")];
    for (const FindingKind kind : kFindingKinds)
      counts_[fmt::format("scripts with {}", name(kind))] += truth_.outcomes.kinds.has(kind);
    if (is_correct && !script_.is_strict && !truth_.is_guessed) check_concessions(lowered.code);
    if (is_whole_ && !truth_.outcomes.states.empty() && !lowered.observed.empty() && pick(Decision::Probe, 2) == 0) {
      const FinalState forbidden = probed_state();
      forbid(forbidden);
      lowered = lower(script_, &forbidden);
    }
    Options options = varied_options();
    options.unroll.reset();
    if (!is_whole_) options.kinds = FindingKinds::all();
    check_verdict("DPOR verdict on scripts", lowered.code, Engine::Dpor, options);
    if (!settings_.uses_smt || graphs_ > kMostExecutionsForSmt) return;
    options.disabled.reset(static_cast<size_t>(Reduction::Pipelines));
    if (sound_verdict("summary verdict on scripts", lowered.code, Engine::Summary, options).verdict ==
        Verdict::Verified)
      counts_["scripts proved by a summary and one block"] += stats_.counts.contains("summarised pipelines");
    const Result result = check_verdict("SMT verdict on scripts", lowered.code, Engine::Smt, options);
    const auto did = stats_.reductions.find(std::string(name(Reduction::Pipelines)));
    if (did == stats_.reductions.end() || did->second.effects.empty()) return;
    if (result.verdict == Verdict::Verified) ++counts_["scripts that pipelines proved"];
    options.disable(Reduction::Pipelines);
    if (pick(Decision::Portfolio, 2) == 0)
      check_verdict("SMT verdict without pipelines", lowered.code, Engine::Smt, options);
  }

  // By brute force, or where that is too slow by DPOR. That may know of a race, and of no more.
  bool establish_truth(const ScriptCode& lowered) {
    Context context{options_, budget_};
    dpor::Tuning tuning{.max_work = kMostWork};
    if (pick(Decision::Cache, 4) == 0) tuning.cached_steps = 0;
    if (pick(Decision::Jobs, 16) == 0) {
      context.options.jobs = 4;
      tuning.bytes_per_work = 1024;
    }
    begin("DPOR states of scripts", fmt::format("-j {}, {} cached steps", context.options.jobs, tuning.cached_steps));
    const Outcomes explored = dpor::outcomes(lowered.code, context, lowered.observed, tuning);
    dpor_reason_ = explored.incomplete_reason;
    graphs_ = context.stats.counts["executions"] + context.stats.counts["blocked executions"];
    std::optional<Truth> truth;
    if (graphs_ * kEffortPerGraph <= settings_.effort)
      truth = brute_force(lowered.code, options_, lowered.observed, settings_.effort);
    if (!truth) {
      ++counts_["scripts too large for brute force"];
      is_whole_ = dpor_reason_.empty();
      truth_ = {.outcomes = explored, .any_uncut = true, .is_guessed = !is_whole_};
      return is_whole_ || explored.kinds != FindingKinds{};
    }
    truth_ = *truth;
    is_whole_ = !truth_.is_guessed;
    if (truth_.is_guessed) {
      ++counts_["scripts decided by unknown memory"];
      require(explored.kinds != FindingKinds{} || truth_.outcomes.kinds == FindingKinds{}, "missed finding",
              [&] { return text(explored); });
      return true;
    }
    const bool may_stop = stops_at_race(dpor_reason_) && explored.kinds.has(FindingKind::DataRace);
    check_outcomes(explored, !script_.has_input(), !may_stop);
    return true;
  }

  // A proof lists a concession exactly if the strict model has a finding.
  void check_concessions(const Code& code) {
    begin("concessions");
    Context context{options_, budget_};
    const Result by_default = dpor::check(code, context);
    Code strict = code;
    strict.is_strict = true;
    const Result result = dpor::check(strict, context);
    concessions_ = by_default.concessions;
    const bool is_conceded = !unlisted(concessions_, {}).empty();
    counts_["scripts that need a concession"] += is_conceded;
    require(by_default.verdict == Verdict::Verified &&
                result.verdict == (is_conceded ? Verdict::Violation : Verdict::Verified),
            "strict verdict", [&] {
              return fmt::format("{} conceding {}; strict: {}", text(by_default), unlisted(concessions_, {}),
                                 text(result));
            });
  }

  // Those of `wanted` that `listed` lacks.
  static std::string unlisted(Concessions wanted, Concessions listed) {
    std::string lacking;
    for (size_t at = 0; at < kConcessions.size(); ++at) {
      const auto concession = static_cast<Concession>(at);
      if (wanted.has(concession) && !listed.has(concession)) lacking += fmt::format("[{}]", kConcessions[at]);
    }
    return lacking;
  }

  Result check_verdict(const std::string& check, const Code& code, Engine engine, const Options& options) {
    Result result = sound_verdict(check, code, engine, options);
    const auto describe = [&] { return text(result); };
    if (result.verdict == Verdict::Verified && options.kinds == FindingKinds::all()) {
      std::string lacking = unlisted(concessions_, result.concessions);
      require(lacking.empty(), "concession not listed", [&] { return lacking; });
    }
    const bool checks_all = options.kinds == FindingKinds::all();
    if (engine == Engine::Dpor && !dpor_reason_.empty() && !(checks_all && stops_at_race(dpor_reason_))) return result;
    // The stated limits of the SMT engine. Such a program is counted as inconclusive, and confirms nothing.
    if (script_.is_strict && mentions(result.reason, "only in a pipeline")) return result;
    if (script_.has_input() && mentions(result.reason, "matrix product on different paths")) return result;
    const FindingKinds expected = common(truth_.outcomes.kinds, options.kinds);
    if (expected != FindingKinds{}) {
      require(result.verdict == Verdict::Violation, "no violation", describe);
      require(!is_whole_ || !options.all_findings || !result.reason.empty() || kinds_of(result) == expected,
              "missed finding", describe);
    } else if (is_whole_ && truth_.outcomes.kinds == FindingKinds{}) {
      require(result.verdict == Verdict::Verified, "verdict", describe);
    }
    return result;
  }

  const Script& script_;
  std::string dpor_reason_;  // why DPOR's states are not all
  uint64_t graphs_ = 0;
  bool is_whole_ = true;  // the truth has all states and findings
  Concessions concessions_;
};

}  // namespace

std::optional<Mismatch> compare(const Script& script, uint64_t seed, const Settings& settings, Counts& counts) {
  return Comparison(script, seed, settings, counts).run();
}

}  // namespace gpubmc::fuzz
