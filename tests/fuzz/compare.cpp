#include "tests/fuzz/compare.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>

#include "frontend/frontend.hpp"
#include "solver/dpor/dpor.hpp"
#include "solver/solver.hpp"
#include "tests/fuzz/brute_force.hpp"

namespace gpubmc::fuzz {
namespace {

using Kind = Statement::Kind;
using solver::Engine;
using FinalState = std::vector<uint64_t>;

constexpr double kSecondsPerProgram = 120;
constexpr uint64_t kMostWork = 100'000;
constexpr uint64_t kEffortPerGraph = 10;  // about what brute force needs
constexpr uint64_t kMostExecutionsForSmt = 2000;
constexpr size_t kMostStatesForSmt = 12;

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

void unroll_spins(Statements& statements) {
  for (Statement& s : statements) {
    unroll_spins(s.body);
    unroll_spins(s.otherwise);
    if (s.kind != Kind::Spin) continue;
    Statements round = s.body;
    round.push_back({.kind = Kind::If, .condition = s.condition, .otherwise = {{.kind = Kind::Break}}});
    s = {.kind = Kind::Repeat, .value = {.plus = 1}};
    for (int count = 0; count < 3; ++count) s.body.insert(s.body.end(), round.begin(), round.end());
    s.body.push_back({.kind = Kind::Assume, .condition = {.test = Test::Different}});
  }
}

class SourceFile {
 public:
  SourceFile(const std::string& content) {
    path_ = (std::filesystem::temp_directory_path() / "gpubmc-fuzz-XXXXXX.cu").string();
    const int descriptor = mkstemps(path_.data(), 3);
    if (descriptor < 0) throw std::runtime_error("cannot create " + path_);
    close(descriptor);
    std::ofstream(path_) << content;
  }
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;
  ~SourceFile() { unlink(path_.c_str()); }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

class Comparison {
 public:
  Comparison(const Program& program, uint64_t seed, const Settings& settings, Counts& counts)
      : program_(program), seed_(seed), settings_(settings), counts_(counts) {
    options_.model = program.model;
    options_.allow_early_exit = program.allow_early_exit;
  }

  std::optional<Mismatch> run() {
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

 private:
  // Each decision has its own stream, so that it stays the same while the program shrinks.
  enum class Decision : uint8_t {
    Cache,
    Jobs,
    Kinds,
    Kind,
    Encoding,
    Reductions,
    Reduction,
    Probe,
    State,
    Unroll,
    ConcreteRun,
    Spins,
    Samples,
    Portfolio,
    States,
    Source,
    Thresholds,
    Threshold
  };
  uint64_t pick(Decision decision, uint64_t count) const {
    return mix(mix(seed_, 2), static_cast<uint64_t>(decision)) % count;
  }

  void begin(const std::string& check, const std::string& configuration = {}) {
    check_ = check;
    configuration_ = configuration;
    ++counts_[check];
  }
  void require(bool holds, const std::string& what, const std::function<std::string()>& got) const {
    if (holds) return;
    throw Mismatch{check_ + ": " + what,
                   fmt::format("{}\nexpected {}\ngot      {}", configuration_, text(truth_.outcomes), got())};
  }

  void all_checks() {
    begin("lowering");
    if (!establish_truth(lower(program_, Input::Drawn))) return;
    const Lowered lowered = lower(program_, Input::Unknown);
    ++counts_[truth_.outcomes.kinds == FindingKinds{} ? "programs without a finding" : "programs with a finding"];
    for (const FindingKind kind : kFindingKinds)
      counts_[fmt::format("with {}", name(kind))] += truth_.outcomes.kinds.has(kind);
    if (has(program_, Kind::Spin) && !truth_.is_guessed && pick(Decision::Spins, 4) == 0) check_spins();
    const Options options = varied_options();
    const bool uses_smt = settings_.uses_smt && truth_.outcomes.executions <= kMostExecutionsForSmt;
    if (uses_smt && pick(Decision::States, 8) == 0 && !truth_.is_guessed &&
        truth_.outcomes.states.size() <= kMostStatesForSmt) {
      Options all_kinds = options;
      all_kinds.kinds = FindingKinds::all();
      all_kinds.all_findings = false;
      all_kinds.unroll.reset();
      begin("SMT states", text(all_kinds));
      Context context{all_kinds, budget_};
      check_outcomes(solver::outcomes(lowered.code, context, Engine::Smt, lowered.observed), false, true);
    }
    if (settings_.source_every != 0 && pick(Decision::Source, settings_.source_every) == 0 && !truth_.is_guessed &&
        is_cuda(program_)) {
      check_source(options, uses_smt);
    }
    std::optional<Lowered> probed;
    if (!truth_.outcomes.states.empty() && !lowered.observed.empty() && pick(Decision::Probe, 2) == 0)
      probed = with_probe();
    check_verdict("DPOR verdict", (probed ? *probed : lowered).code, Engine::Dpor, options);
    if (!uses_smt) return;
    check_verdict("SMT verdict", (probed ? *probed : lowered).code, Engine::Smt, options);
    if (pick(Decision::Portfolio, 64) == 0)
      check_verdict("portfolio", (probed ? *probed : lowered).code, Engine::Auto, options);
  }

  // By brute force, or where that is too slow by DPOR.
  bool establish_truth(const Lowered& lowered) {
    Context context{options_, budget_};
    dpor::Tuning tuning{.max_work = kMostWork};
    if (pick(Decision::Cache, 4) == 0) tuning.cached_steps = 0;
    if (pick(Decision::Jobs, 16) == 0) {
      context.options.jobs = 4;
      tuning.bytes_per_work = 1024;
    }
    begin("DPOR states", fmt::format("-j {}, {} cached steps", context.options.jobs, tuning.cached_steps));
    const Outcomes explored = dpor::outcomes(lowered.code, context, lowered.observed, tuning);
    dpor_is_exact_ = explored.incomplete_reason.empty();
    const uint64_t graphs = context.stats.counts["executions"] + context.stats.counts["blocked executions"];
    std::optional<Truth> truth;
    if (graphs * kEffortPerGraph <= settings_.effort) {
      truth = brute_force(lowered.code, options_, lowered.observed, settings_.effort);
    }
    if (!truth) {
      ++counts_[dpor_is_exact_ ? "too large for brute force" : "too large for brute force and DPOR"];
      const bool any_completes = explored.executions > 0;
      truth_ = {.outcomes = explored, .any_uncut = any_completes, .any_gets_through = any_completes};
      // An invalid access may or may not be one that stops its thread.
      knows_uncut_ = any_completes && !explored.kinds.has(FindingKind::InvalidAccess);
      return dpor_is_exact_;
    }
    truth_ = *truth;
    if (truth_.is_guessed) {
      ++counts_["decided by unknown memory"];
      return true;
    }
    const bool may_give_up = explored.incomplete_reason.find("different sizes") != std::string::npos &&
                             truth_.outcomes.kinds.has(FindingKind::DataRace);
    check_outcomes(explored, !has(program_, Kind::Unknown) && !program_.has_input, !may_give_up);
    return true;
  }

  void check_outcomes(const Outcomes& got, bool counts, bool must_be_complete) {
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

  // The engines and the oracle share the rule by which a loop spins. Really repeating it must show nothing new.
  void check_spins() {
    begin("spin loops unrolled");
    Program unrolled = program_;
    unroll_spins(unrolled.body);
    const Lowered lowered = lower(unrolled, Input::Drawn);
    Context context{options_, budget_};
    Outcomes explored = dpor::outcomes(lowered.code, context, lowered.observed, {.max_work = kMostWork / 4});
    explored.incomplete_reason = "(each spin loop runs at most three times)";
    check_outcomes(explored, false, false);
  }

  Options varied_options() const {
    Options options = options_;
    const uint64_t kinds = pick(Decision::Kinds, 8);
    options.all_findings = kinds == 0;
    if (kinds >= 5) {
      options.kinds = {};
      options.kinds.add(kinds == 5 ? FindingKind::Assertion
                                   : kFindingKinds[pick(Decision::Kind, kFindingKinds.size())]);
    }
    if (pick(Decision::Encoding, 2) == 0) options.encoding = Encoding::Eager;
    const uint64_t reductions = pick(Decision::Reductions, 8);
    if (reductions == 0) options.disabled.set();
    if (reductions == 1) options.disabled = pick(Decision::Reduction, UINT64_MAX);
    if (reductions == 2) options.disabled.set().reset(pick(Decision::Reduction, kReductions.size()));
    if (reductions >= 6) options.disabled.set(pick(Decision::Reduction, kReductions.size()));
    // One concrete run finds most bugs of such small programs, and would hide an encoding that misses them.
    if (pick(Decision::ConcreteRun, 4) != 0) options.disable(Reduction::Probe);
    if (pick(Decision::Unroll, 16) == 0) options.unroll = 1;
    if (pick(Decision::Thresholds, 2) == 0) shrink_thresholds(options.thresholds);
    return options;
  }

  // Each keeps its value in one program of three, so that small and large methods also meet in one formula.
  void shrink_thresholds(Thresholds& thresholds) const {
    uint64_t random = pick(Decision::Threshold, UINT64_MAX);
    for (const ThresholdInfo& info : kThresholds) {
      random = mix(random, 0);
      if (random % 3 != 0) thresholds.*info.value = info.least + mix(random, 1) % 4;
    }
  }

  // Makes a verdict depend on one final state: a mixture of two reachable ones, which may or may not be reachable.
  Lowered with_probe() {
    const std::vector<FinalState> states(truth_.outcomes.states.begin(), truth_.outcomes.states.end());
    FinalState forbidden;
    uint64_t random = pick(Decision::State, UINT64_MAX);
    const std::array parents{&states[mix(random, 0) % states.size()], &states[mix(random, 1) % states.size()]};
    for (size_t at = 0; at < states[0].size(); ++at) forbidden.push_back((*parents[mix(random, 2 + at) % 2])[at]);
    if (states.size() == 1 && random % 4 != 0) ++forbidden[mix(random, 0) % forbidden.size()];
    // Those loads would race with a thread that nobody joins.
    const auto is_detached = [](const Statement& s) { return s.kind == Kind::Spawn; };
    if (any_statement(program_, is_detached)) return lower(program_, Input::Unknown);
    if (truth_.outcomes.states.contains(forbidden)) truth_.outcomes.kinds.add(FindingKind::Assertion);
    probe_ = fmt::format(", main asserts that the state is not {}", forbidden);
    return lower(program_, Input::Unknown, &forbidden);
  }

  void check_verdict(const std::string& check, const Code& code, Engine engine, const Options& options) {
    begin(check, text(options) + probe_);
    Context context{options, budget_};
    // Left to itself, DPOR is done with so small a program before it takes a sample.
    const bool samples = engine == Engine::Dpor && pick(Decision::Samples, 2) == 0;
    const Result result = samples ? dpor::check(code, context, {.work_before_sampling = 0, .bytes_per_work = SIZE_MAX})
                                  : solver::check(code, context, engine);
    ++counts_[fmt::format("{} {}", check, name(result.verdict))];
    for (const auto& [reduction, did] : context.stats.reductions) {
      for (const auto& [what, count] : did.effects)
        ++counts_[fmt::format("verdicts that used {}: {}", reduction, what)];
    }
    for (const char* rare : {"coarse rounds", "excluded candidates"})
      counts_[fmt::format("verdicts with {}", rare)] += context.stats.counts.contains(rare);
    FindingKinds found;
    for (const Finding& finding : result.findings) found.add(finding.kind);
    const auto describe = [&] { return fmt::format("{} [{}] {}", name(result.verdict), text(found), result.reason); };
    const FindingKinds expected = common(truth_.outcomes.kinds, options.kinds);
    require(result.verdict != Verdict::Verified || expected == FindingKinds{}, "wrongly verified", describe);
    if (truth_.is_guessed) return;
    require(common(found, expected) == found, "false finding", describe);
    if (engine == Engine::Dpor && (!dpor_is_exact_ || program_.has_input)) return;
    // A stated limit of the unroller. Such a program is counted as an error above, and confirms nothing.
    if (engine == Engine::Smt && result.reason.find("starting a thread after a barrier") != std::string::npos) return;
    if (options.unroll && result.reason.find("--unroll") != std::string::npos) return;
    if (expected != FindingKinds{}) {
      require(result.verdict == Verdict::Violation, "no violation", describe);
      // Once it has a finding, an engine need not raise a bound, but must say that there may be more.
      const bool claims_all = options.all_findings && result.reason.find("raise --unroll") == std::string::npos;
      require(!claims_all || found == expected, "missed finding", describe);
    } else if (knows_uncut_) {
      // Without an assumption that fails, only a kind that is not checked for can keep threads from their ends.
      const bool is_stopped = truth_.any_fault || (!truth_.any_gets_through && truth_.outcomes.kinds != FindingKinds{});
      require(result.verdict == (truth_.any_uncut && !is_stopped ? Verdict::Verified : Verdict::Inconclusive),
              "verdict", describe);
    }
  }

  void check_source(const Options& options, bool uses_smt) {
    begin("DPOR states of source");
    const SourceFile file(print(program_));
    Context context{options_, budget_};
    const Code code = frontend::load({.files = {file.path()},
                                      .grid = Dim3{{program_.blocks, 1, 1}},
                                      .block = Dim3{{program_.threads, 1, 1}},
                                      .warp_size = program_.warp_size},
                                     context);
    // Whether an idle iteration is part of a complete execution depends on the form of the loop.
    const bool counts = !has(program_, Kind::Spin);
    check_outcomes(dpor::outcomes(code, context, observed_in(code, program_)), counts, dpor_is_exact_);
    if (uses_smt) check_verdict("SMT verdict of source", code, Engine::Smt, options);
  }

  const Program& program_;
  uint64_t seed_;
  const Settings& settings_;
  Counts& counts_;
  Options options_;
  Budget budget_{kSecondsPerProgram, std::nullopt};
  Truth truth_;
  bool dpor_is_exact_ = true;
  bool knows_uncut_ = true;
  std::string check_;
  std::string configuration_;
  std::string probe_;
};

}  // namespace

std::optional<Mismatch> compare(const Program& program, uint64_t seed, const Settings& settings, Counts& counts) {
  return Comparison(program, seed, settings, counts).run();
}

}  // namespace gpubmc::fuzz
