// Runs the passes of a check, raising bounds and changing guesses between them, and collects the evidence for a
// verdict.
#include "solver/dpor/dpor.hpp"

#include <algorithm>

#include "core/buffering/load_buffering.hpp"
#include "core/execution/verdict.hpp"
#include "solver/dpor/pass_runner.hpp"

namespace gpubmc::dpor {
namespace {

constexpr uint32_t kMaxLength = 1 << 22;
constexpr uint32_t kLengthFactor = 16;
constexpr uint64_t kLeastWorkPerGuess = 1 << 20;

class Passes {
 public:
  Passes(const Code& code, Context& context, const Tuning& tuning, const std::vector<Observed>* observed)
      : context_(context), setup_(code, context.options, context.budget) {
    setup_.tuning = tuning;
    setup_.observed = observed;
    setup_.pass.bound = context.options.unroll.value_or(setup_.pass.bound);
    if (observed == nullptr) sampler_.emplace(setup_, findings_);
  }

  void run() {
    const PhaseTimer timer(context_.stats, "exploration");
    try {
      deepen();
      if (stats_.guess && setup_.observed == nullptr) guess_again();
      if (stats_.guess && stats_.guessed_narrow && !is_decided()) {
        setup_.pass.enumerates = true;
        deepen();
      }
    } catch (const BugSearchEnded&) {
      bug_search_ended_ = true;
    } catch (const GraphTooLarge& limit) {
      limit_ = limit.what();
      context_.stats.counts[kOutOfMemory] = 1;
    } catch (const LimitReached& limit) {
      limit_ = limit.what();
    } catch (const std::bad_alloc&) {
      limit_ = "memory ran out; check a smaller launch";
    } catch (const InputError& error) {
      error_ = error.what();
    }
    keep_least(error_, stats_.error);
    if (stats_.unconfirmed && !error_ && !limit_ && findings_.empty()) throw std::logic_error(*stats_.unconfirmed);
    auto& counts = context_.stats.counts;
    counts["executions"] = stats_.executions;
    counts["blocked executions"] = stats_.blocked;
    if (sampler_) counts["sampled executions"] = sampler_->count();
    counts["revisits"] = stats_.revisits;
    counts["longest execution"] = stats_.most_events;
  }

  const PassStats& stats() const { return stats_; }
  const Findings& findings() const { return findings_; }
  const std::optional<std::string>& error() const { return error_; }

  // Why the executions explored are not all that there are. None if they are.
  std::optional<std::string> gap() const {
    const SourceMap& source = setup_.code.source;
    const std::optional<SiteId> open = stats_.iterations_cut ? stats_.iterations_cut : deepened_;
    if (limit_ && open && !context_.options.unroll) {
      return source.where(*open) + ": the bound of this loop had been deepened to " +
             std::to_string(setup_.pass.bound) + " when " + *limit_;
    }
    if (limit_) return limit_;
    if (stats_.iterations_cut && (!bug_search_ended_ || context_.options.unroll)) {
      return source.where(*stats_.iterations_cut) + ": this loop can go on beyond its bound of " +
             std::to_string(setup_.pass.bound) + " iterations; raise --unroll";
    }
    if (stats_.length_cut && !bug_search_ended_) {
      return source.where(*stats_.length_cut) + ": a thread runs on beyond the limit of " +
             std::to_string(setup_.pass.length) + " steps; check a smaller input";
    }
    if (stats_.incomplete) return stats_.incomplete;
    if (!stats_.guess) return bug_search_ended_ ? std::optional<std::string>("the search was given up") : std::nullopt;
    return (*stats_.guess == kNone<SiteId> ? "a final value" : source.where(*stats_.guess) + ": what happens here") +
           " depends on an unknown value, of which DPOR tries only a few; use --engine smt, or give values with --arg";
  }

 private:
  bool has_violation() const { return setup_.observed == nullptr && !findings_.empty(); }
  bool is_decided() const { return has_violation() && !context_.options.all_findings; }

  // Repeats the pass until no limit that can be raised has cut it.
  void deepen() {
    for (Pass& pass = setup_.pass;;) {
      stats_ = {};
      pass.length_is_final = pass.length >= kMaxLength;
      run_pass(setup_, findings_, stats_, sampler_ ? &*sampler_ : nullptr);
      keep_least(error_, stats_.error);
      if (is_decided()) return;
      const bool may_deepen = !context_.options.unroll && !has_violation() && !error_ && pass.bound < kMaxLength;
      if (stats_.length_cut && !pass.length_is_final) {
        pass.length *= kLengthFactor;
      } else if (stats_.iterations_cut && may_deepen) {
        deepened_ = stats_.iterations_cut;
        pass.bound += pass.bound / 2;
      } else if (stats_.pruned && stats_.pruning_may_hide_race) {
        pass.prunes_waits = false;
      } else {
        deepened_.reset();
        return;
      }
    }
  }

  // Repeats the pass with the other guesses for the unknowns. They may show a bug but can prove nothing, so each gets
  // only a few times the work of the first.
  void guess_again() {
    Setup setup = setup_;
    setup.pass.max_work = 4 * stats_.work + kLeastWorkPerGuess;
    setup.pass.length_is_final = true;
    setup.tuning.bug_search_work = UINT64_MAX;
    for (setup.pass.guess = 1; setup.pass.guess < kGuesses && !is_decided(); ++setup.pass.guess) {
      PassStats stats;
      run_pass(setup, findings_, stats);
      keep_least(error_, stats.error);
      keep_least(stats_.unconfirmed, stats.unconfirmed);
    }
  }

  Context& context_;
  Setup setup_;
  Findings findings_;
  std::optional<Sampler> sampler_;
  PassStats stats_;
  bool bug_search_ended_ = false;
  std::optional<SiteId> deepened_;  // the loop for which the bound was last raised
  std::optional<std::string> limit_;
  std::optional<std::string> error_;
};

Evidence explore(const Code& code, Context& context, const Tuning& tuning) {
  Passes passes(code, context, tuning, nullptr);
  passes.run();
  const PassStats& stats = passes.stats();
  const bool stops_all = stats.stopped_by != FindingKinds{} && !stats.any_gets_through;
  return {passes.findings().list(), passes.error(), passes.gap(),      stats.any_uncut,
          stats.stopped_by,         stops_all,      stats.concessions, stats.reached};
}

// Under PTX's model the graphs are still those of scoped RC11, and replay drops what PTX forbids. This says why PTX may
// have executions beyond them.
std::optional<std::string> beyond_graphs(const Code& code, Question question, bool has_race, const Budget& budget) {
  if (has_race) return "DPOR does not follow a race under PTX's model; use --engine smt";
  try {
    const std::optional<std::string> cycle = possible_load_buffering(code, question, budget);
    return cycle ? std::optional(*cycle + ", and DPOR does not explore that; use --engine smt") : std::nullopt;
  } catch (const LimitReached& limit) {
    return limit.what();
  }
}

Evidence explore_under_ptx(const Code& code, Context& context, const Tuning& tuning) {
  if (code.is_asynchronous) return {.gap = "DPOR knows asynchronous operations only under scoped RC11"};
  Context own{with_races(context.options), context.budget};
  Evidence evidence = explore(code, own, tuning);
  merge(context.stats, own.stats);
  const bool has_race = std::ranges::any_of(evidence.findings, is_race, &Finding::kind);
  std::erase_if(evidence.findings, [&](const Finding& finding) { return !context.options.kinds.has(finding.kind); });
  if (!evidence.gap) evidence.gap = beyond_graphs(code, Question::Findings, has_race, context.budget);
  return evidence;
}

}  // namespace

Result check(const Code& code, Context& context, const Tuning& tuning) {
  const bool has_all_graphs = context.options.rules().has(kRc11Axioms);
  return verdict_from((has_all_graphs ? explore : explore_under_ptx)(code, context, tuning), context.options, "dpor");
}

Outcomes outcomes(const Code& code, Context& context, const std::vector<Observed>& observed, const Tuning& tuning) {
  const bool has_all_graphs = context.options.rules().has(kRc11Axioms);
  Context own{has_all_graphs ? context.options : with_races(context.options), context.budget};
  Passes passes(code, own, tuning, &observed);
  passes.run();
  merge(context.stats, own.stats);
  if (passes.error()) throw InputError(*passes.error());
  Outcomes result{{}, {}, passes.stats().executions, passes.gap().value_or(""), passes.stats().states};
  for (const auto& [state, count] : result.executions_by_state) result.states.insert(result.states.end(), state);
  for (const Finding& finding : passes.findings().list()) result.kinds.add(finding.kind);
  if (has_all_graphs || !result.incomplete_reason.empty()) return result;
  const bool has_race = std::ranges::any_of(passes.findings().list(), is_race, &Finding::kind);
  result.incomplete_reason = beyond_graphs(code, Question::FinalStates, has_race, context.budget).value_or("");
  return result;
}

}  // namespace gpubmc::dpor
