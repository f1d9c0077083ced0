#include "tests/fuzz/checks.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "solver/dpor/dpor.hpp"

namespace gpubmc::fuzz {

using solver::Engine;

std::string text(FindingKinds kinds) {
  std::vector<std::string_view> names;
  for (const FindingKind kind : kFindingKinds) {
    if (kinds.has(kind)) names.push_back(name(kind));
  }
  return fmt::format("{}", fmt::join(names, ","));
}

std::string text(const Outcomes& outcomes) {
  return fmt::format("findings [{}], {} executions, states {} {}", text(outcomes.kinds),
                     outcomes.executions ? std::to_string(*outcomes.executions) : "uncounted", outcomes.states,
                     outcomes.incomplete_reason);
}

std::string text(const Options& options) {
  std::string flags = fmt::format("--check {}{}{}", text(options.kinds), options.all_findings ? " --all" : "",
                                  options.encoding == Encoding::Eager ? " (eager)" : "");
  if (options.unroll) flags += fmt::format(" --unroll {}", *options.unroll);
  for (const ReductionInfo& info : kReductions) {
    if (!options.uses(info.reduction)) flags += fmt::format(" --no-reduce={}", info.name);
  }
  for (const ThresholdInfo& info : kThresholds) {
    if (options.thresholds.*info.value != Thresholds{}.*info.value)
      flags += fmt::format(" ({} = {})", info.name, options.thresholds.*info.value);
  }
  return flags;
}

FindingKinds common(FindingKinds a, FindingKinds b) {
  FindingKinds both;
  for (const FindingKind kind : kFindingKinds) {
    if (a.has(kind) && b.has(kind)) both.add(kind);
  }
  return both;
}

FindingKinds kinds_of(const Result& result) {
  FindingKinds found;
  for (const Finding& finding : result.findings) found.add(finding.kind);
  return found;
}

std::string text(const Result& result) {
  return fmt::format("{} [{}] {}", name(result.verdict), text(kinds_of(result)), result.reason);
}

std::optional<Mismatch> Checks::run() {
  try {
    all_checks();
    return std::nullopt;
  } catch (Mismatch& mismatch) {
    mismatch.is_slow = budget_.spent().has_value();
    return mismatch;
  } catch (const std::exception& error) {
    return Mismatch{check_ + " throws", configuration_ + "\n" + error.what()};
  }
}

void Checks::begin(const std::string& check, const std::string& configuration) {
  check_ = check;
  configuration_ = configuration;
  ++counts_[check];
}

void Checks::require(bool holds, const std::string& what, const std::function<std::string()>& got) const {
  if (holds) return;
  throw Mismatch{check_ + ": " + what,
                 fmt::format("{}\nexpected {}\ngot      {}", configuration_, text(truth_.outcomes), got())};
}

void Checks::check_outcomes(const Outcomes& got, bool counts, bool must_be_complete) {
  const Outcomes& expected = truth_.outcomes;
  const auto describe = [&] { return text(got); };
  require(got.incomplete_reason.empty() || !must_be_complete, "incomplete", describe);
  require(common(got.kinds, expected.kinds) == got.kinds, "false finding", describe);
  require(std::ranges::includes(expected.states, got.states), "impossible state", describe);
  if (!got.incomplete_reason.empty()) return;
  require(got.kinds == expected.kinds, "missed finding", describe);
  require(got.states == expected.states, "missed state", describe);
  require(!counts || got.executions == expected.executions, "executions", describe);
  require(!counts || got.executions_by_state == expected.executions_by_state, "executions by state", describe);
}

Options Checks::varied_options() const {
  Options options = options_;
  const uint64_t kinds = pick(Decision::Kinds, 8);
  options.all_findings = kinds == 0;
  if (kinds >= 5) {
    options.kinds = {};
    options.kinds.add(kinds == 5 ? FindingKind::Assertion : kFindingKinds[pick(Decision::Kind, kFindingKinds.size())]);
  }
  if (pick(Decision::Encoding, 2) == 0) options.encoding = Encoding::Eager;
  const uint64_t reductions = pick(Decision::Reductions, 8);
  if (reductions == 0) options.disabled.set();
  if (reductions == 1) options.disabled = pick(Decision::Reduction, UINT64_MAX);
  if (reductions == 2) options.disabled.set().reset(pick(Decision::Reduction, kReductions.size()));
  if (reductions >= 6) options.disabled.set(pick(Decision::Reduction, kReductions.size()));
  // One concrete run finds most bugs of such small programs, and would hide an encoding that misses them.
  if (pick(Decision::ConcreteRun, 4) != 0) options.disable(Reduction::Probe);
  // Likewise the counter system proves most of the others.
  if (pick(Decision::CounterSystem, 4) != 0) options.disable(Reduction::Protocols);
  if (pick(Decision::Unroll, 16) == 0) options.unroll = 1;
  if (pick(Decision::Thresholds, 2) == 0) shrink_thresholds(options.thresholds);
  return options;
}

// Each keeps its value in one program of three, so that small and large methods also meet in one formula.
void Checks::shrink_thresholds(Thresholds& thresholds) const {
  uint64_t random = pick(Decision::Threshold, UINT64_MAX);
  for (const ThresholdInfo& info : kThresholds) {
    random = mix(random, 0);
    if (random % 3 != 0) thresholds.*info.value = info.least + mix(random, 1) % 4;
  }
}

FinalState Checks::probed_state() const {
  const std::vector<FinalState> states(truth_.outcomes.states.begin(), truth_.outcomes.states.end());
  FinalState forbidden;
  uint64_t random = pick(Decision::State, UINT64_MAX);
  const std::array parents{&states[mix(random, 0) % states.size()], &states[mix(random, 1) % states.size()]};
  for (size_t at = 0; at < states[0].size(); ++at) forbidden.push_back((*parents[mix(random, 2 + at) % 2])[at]);
  if (states.size() == 1 && random % 4 != 0) ++forbidden[mix(random, 0) % forbidden.size()];
  return forbidden;
}

void Checks::forbid(const FinalState& state) {
  if (truth_.outcomes.states.contains(state)) truth_.outcomes.kinds.add(FindingKind::Assertion);
  probe_ = fmt::format(", main asserts that the state is not {}", state);
}

Result Checks::sound_verdict(const std::string& check, const Code& code, Engine engine, const Options& options) {
  begin(check, text(options) + probe_);
  Context context{options, budget_};
  // Left to itself, DPOR is done with so small a program before it takes a sample.
  const bool samples = engine == Engine::Dpor && pick(Decision::Samples, 2) == 0;
  Result result = samples ? dpor::check(code, context, {.work_before_sampling = 0, .bytes_per_work = SIZE_MAX})
                          : solver::check(code, context, engine);
  ++counts_[fmt::format("{} {}", check, name(result.verdict))];
  for (const auto& [reduction, did] : context.stats.reductions) {
    for (const auto& [what, count] : did.effects) ++counts_[fmt::format("verdicts that used {}: {}", reduction, what)];
  }
  for (const char* rare : {"coarse rounds", "excluded candidates"})
    counts_[fmt::format("verdicts with {}", rare)] += context.stats.counts.contains(rare);
  stats_ = context.stats;
  const auto describe = [&] { return text(result); };
  const FindingKinds expected = common(truth_.outcomes.kinds, options.kinds);
  require(result.verdict != Verdict::Verified || expected == FindingKinds{}, "wrongly verified", describe);
  require(truth_.is_guessed || common(kinds_of(result), expected) == kinds_of(result), "false finding", describe);
  return result;
}

}  // namespace gpubmc::fuzz
