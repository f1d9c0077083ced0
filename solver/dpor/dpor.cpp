// The passes of a check, and the verdict that they amount to.
#include "solver/dpor/dpor.hpp"

#include "core/execution/verdict.hpp"
#include "solver/dpor/search.hpp"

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
      if (tally_.guess && setup_.observed == nullptr) guess_again();
      if (tally_.guess && tally_.guessed_narrow && !is_decided()) {
        setup_.pass.enumerates = true;
        deepen();
      }
    } catch (const GaveUp&) {
      gave_up_ = true;
    } catch (const TooLarge& limit) {
      limit_ = limit.what();
      context_.stats.counts[kGaveWay] = 1;
    } catch (const LimitReached& limit) {
      limit_ = limit.what();
    } catch (const std::bad_alloc&) {
      limit_ = "memory ran out; check a smaller launch";
    } catch (const InputError& error) {
      error_ = error.what();
    }
    keep_least(error_, tally_.error);
    if (tally_.unconfirmed && !error_ && !limit_ && findings_.empty()) throw std::logic_error(*tally_.unconfirmed);
    auto& counts = context_.stats.counts;
    counts["executions"] = tally_.executions;
    counts["blocked executions"] = tally_.blocked;
    if (sampler_) counts["sampled executions"] = sampler_->count();
    counts["revisits"] = tally_.revisits;
    counts["longest execution"] = tally_.most_events;
  }

  const Tally& tally() const { return tally_; }
  const Findings& findings() const { return findings_; }
  const std::optional<std::string>& error() const { return error_; }

  // Why the executions explored are not all that there are.
  std::optional<std::string> gap() const {
    const SourceMap& source = setup_.code.source;
    const std::optional<SiteId> open = tally_.iterations_cut ? tally_.iterations_cut : deepened_;
    if (limit_ && open && !context_.options.unroll) {
      return source.where(*open) + ": the bound of this loop had been deepened to " +
             std::to_string(setup_.pass.bound) + " when " + *limit_;
    }
    if (limit_) return limit_;
    if (tally_.iterations_cut && (!gave_up_ || context_.options.unroll)) {
      return source.where(*tally_.iterations_cut) + ": this loop can go on beyond its bound of " +
             std::to_string(setup_.pass.bound) + " iterations; raise --unroll";
    }
    if (tally_.length_cut && !gave_up_) {
      return source.where(*tally_.length_cut) + ": a thread runs on beyond the limit of " +
             std::to_string(setup_.pass.length) + " steps; check a smaller input";
    }
    if (tally_.inexact) return tally_.inexact;
    if (!tally_.guess) return gave_up_ ? std::optional<std::string>("the search was given up") : std::nullopt;
    return (*tally_.guess == kNone<SiteId> ? "a final value" : source.where(*tally_.guess) + ": what happens here") +
           " depends on an unknown value, of which DPOR tries only a few; use --engine smt, or give values with --arg";
  }

 private:
  bool has_violation() const { return setup_.observed == nullptr && !findings_.empty(); }
  bool is_decided() const { return has_violation() && !context_.options.all_findings; }

  // Repeats the pass until no limit that can be raised has cut it.
  void deepen() {
    for (Pass& pass = setup_.pass;;) {
      tally_ = {};
      pass.length_is_final = pass.length >= kMaxLength;
      search(setup_, findings_, tally_, sampler_ ? &*sampler_ : nullptr);
      keep_least(error_, tally_.error);
      if (is_decided()) return;
      const bool may_deepen = !context_.options.unroll && !has_violation() && !error_ && pass.bound < kMaxLength;
      if (tally_.length_cut && !pass.length_is_final) {
        pass.length *= kLengthFactor;
      } else if (tally_.iterations_cut && may_deepen) {
        deepened_ = tally_.iterations_cut;
        pass.bound += pass.bound / 2;
      } else if (tally_.pruned && tally_.pruning_is_doubtful) {
        pass.prunes_waits = false;
      } else {
        deepened_.reset();
        return;
      }
    }
  }

  // Other values for the unknowns may show a bug, and can prove nothing: each gets a few times the effort of the first.
  void guess_again() {
    Setup setup = setup_;
    setup.pass.max_work = 4 * tally_.work + kLeastWorkPerGuess;
    setup.pass.length_is_final = true;
    setup.tuning.work_without_hope = UINT64_MAX;
    for (setup.pass.guess = 1; setup.pass.guess < kGuesses && !is_decided(); ++setup.pass.guess) {
      Tally tally;
      search(setup, findings_, tally);
      keep_least(error_, tally.error);
      keep_least(tally_.unconfirmed, tally.unconfirmed);
    }
  }

  Context& context_;
  Setup setup_;
  Findings findings_;
  std::optional<Sampler> sampler_;
  Tally tally_;
  bool gave_up_ = false;
  std::optional<SiteId> deepened_;
  std::optional<std::string> limit_;
  std::optional<std::string> error_;
};

}  // namespace

Result check(const Code& code, Context& context, const Tuning& tuning) {
  Passes passes(code, context, tuning, nullptr);
  passes.run();
  const Tally& tally = passes.tally();
  return verdict_from({passes.findings().list(), passes.error(), passes.gap(), tally.any_uncut, tally.stopped_by},
                      context.options, "dpor");
}

Outcomes outcomes(const Code& code, Context& context, const std::vector<Observed>& observed, const Tuning& tuning) {
  Passes passes(code, context, tuning, &observed);
  passes.run();
  if (passes.error()) throw InputError(*passes.error());
  Outcomes result{{}, {}, passes.tally().executions, passes.gap().value_or(""), passes.tally().states};
  for (const auto& [state, count] : result.executions_by_state) result.states.insert(result.states.end(), state);
  for (const Finding& finding : passes.findings().list()) result.kinds.add(finding.kind);
  return result;
}

}  // namespace gpubmc::dpor
