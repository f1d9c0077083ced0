#include "tests/fuzz/compare.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "frontend/frontend.hpp"
#include "solver/dpor/dpor.hpp"
#include "solver/protocol/prover.hpp"
#include "solver/solver.hpp"
#include "tests/fuzz/checks.hpp"

namespace gpubmc::fuzz {
namespace {

using Kind = Statement::Kind;
using solver::Engine;

// Alone, the protocol prover can deepen a loop for minutes before it declines. In a check the solver runs beside it.
constexpr double kProverSeconds = 5;

constexpr uint64_t kMostExecutionsForSmt = 2000;
constexpr size_t kMostStatesForSmt = 12;

bool meets_others(const Statement& s) { return s.kind == Kind::Barrier || s.kind == Kind::Count; }
bool retries(const Statement& s) {
  return s.kind == Kind::CompareExchange && s.condition.right.base == Expression::Base::Register;
}

void unroll_spins(Statements& statements) {
  for (Statement& s : statements) {
    unroll_spins(s.body);
    unroll_spins(s.otherwise);
    if (s.kind != Kind::Spin) continue;
    Statements round = s.body;
    const int rounds = std::ranges::any_of(round, meets_others) ? 6 : 3;
    round.push_back({.kind = Kind::If, .condition = s.condition, .otherwise = {{.kind = Kind::Break}}});
    s = {.kind = Kind::Repeat, .value = {.plus = 1}};
    for (int count = 0; count < rounds; ++count) s.body.insert(s.body.end(), round.begin(), round.end());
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

class Comparison : public Checks {
 public:
  Comparison(const Program& program, uint64_t seed, const Settings& settings, Counts& counts)
      : Checks(seed, settings, counts), program_(program) {
    options_.model = program.model;
    options_.allow_early_exit = program.allow_early_exit;
  }

 private:
  void all_checks() override {
    begin("lowering");
    if (!establish_truth(lower(program_, Input::Drawn))) return;
    const Lowered lowered = lower(program_, Input::Unknown);
    ++counts_[truth_.outcomes.kinds == FindingKinds{} ? "programs without a finding" : "programs with a finding"];
    for (const FindingKind kind : kFindingKinds)
      counts_[fmt::format("with {}", name(kind))] += truth_.outcomes.kinds.has(kind);
    const bool is_collective = spins_with(program_, meets_others);
    if (has(program_, Kind::Spin) && !truth_.is_guessed && (is_collective || pick(Decision::Spins, 4) == 0))
      check_spins();
    counts_["decided, with a collective spin"] += is_collective && dpor_is_exact_;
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
    check_protocol(lowered.code, options);
    if (settings_.source_every != 0 && pick(Decision::Source, settings_.source_every) == 0 && !truth_.is_guessed &&
        is_cuda(program_)) {
      check_source(options, uses_smt);
    }
    std::optional<Lowered> probed;
    if (!truth_.outcomes.states.empty() && !lowered.observed.empty() && pick(Decision::Probe, 2) == 0)
      probed = with_probe();
    if (probed) check_protocol(probed->code, options);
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

  // The engines and the oracle share the rule by which a loop spins. Really repeating it must show nothing new.
  void check_spins() {
    begin("spin loops unrolled");
    Program unrolled = program_;
    unroll_spins(unrolled.body);
    const Lowered lowered = lower(unrolled, Input::Drawn);
    Context context{options_, budget_};
    Outcomes explored = dpor::outcomes(lowered.code, context, lowered.observed, {.max_work = kMostWork / 4});
    explored.incomplete_reason = "(each spin loop runs at most a few times)";
    check_outcomes(explored, false, false);
  }

  // The counter system alone, also on programs that the solver would have been given.
  void check_protocol(const Code& code, const Options& varied) {
    const Budget budget(kProverSeconds, std::nullopt, &budget_);
    Context context{options_, budget};
    context.options.thresholds = varied.thresholds;
    begin("protocol", text(context.options));
    Registry registry(code);
    if (!protocol::prove(code, context, registry, {}, [] {})) {
      check_listed_races(code, context);
      if (budget.spent()) ++counts_["protocols not decided in time"];
      return;
    }
    require(truth_.outcomes.kinds == FindingKinds{} && (truth_.any_uncut || !knows_uncut_ || truth_.is_guessed),
            "wrongly verified", [] { return "a proof"; });
    const auto count_once = [&](const std::string& what) {
      counts_["protocols proved, with " + what] += counted_.insert(what).second;
    };
    if (spins_with(program_, retries)) count_once("a retry loop");
    for (const Reduction reduction : {Reduction::Protocols, Reduction::Symmetry}) {
      for (const auto& [what, count] : context.stats.reductions[std::string(name(reduction))].effects) count_once(what);
    }
  }

  // A proof that goes on past data races has each of them in its list.
  void check_listed_races(const Code& code, Context& context) {
    Registry registry(code);
    protocol::SitePairs races;
    if (!protocol::prove(code, context, registry, {}, [] {}, &races)) return;
    counts_["protocols proved but for listed races"] += counted_.insert("listed races").second;
    std::set<FindingKey> listed;
    for (const auto& [one, other] : races) listed.insert(finding_key(code.source, FindingKind::DataRace, one, other));
    FindingKinds only_races;
    only_races.add(FindingKind::DataRace);
    require(common(truth_.outcomes.kinds, only_races) == truth_.outcomes.kinds, "wrongly verified",
            [] { return "a proof but for races"; });
    context.options.all_findings = true;
    for (const Finding& finding : dpor::check(code, context, {.max_work = kMostWork / 4}).findings)
      require(listed.contains(finding_key(code.source, finding)), "race not listed", [] { return "a list"; });
  }

  // Makes a verdict depend on one final state.
  Lowered with_probe() {
    const FinalState forbidden = probed_state();
    // Those loads would race with a thread that nobody joins.
    const auto is_detached = [](const Statement& s) { return s.kind == Kind::Spawn; };
    if (any_statement(program_, is_detached)) return lower(program_, Input::Unknown);
    forbid(forbidden);
    return lower(program_, Input::Unknown, &forbidden);
  }

  void check_verdict(const std::string& check, const Code& code, Engine engine, const Options& options) {
    const Result result = sound_verdict(check, code, engine, options);
    if (truth_.is_guessed) return;
    const auto describe = [&] { return text(result); };
    const FindingKinds expected = common(truth_.outcomes.kinds, options.kinds);
    if (engine == Engine::Dpor && (!dpor_is_exact_ || program_.has_input)) return;
    // A stated limit of the unroller. Such a program is counted as an error above, and confirms nothing.
    if (engine == Engine::Smt && result.reason.find("starting a thread after a barrier") != std::string::npos) return;
    if (options.unroll && result.reason.find("--unroll") != std::string::npos) return;
    if (expected != FindingKinds{}) {
      require(result.verdict == Verdict::Violation, "no violation", describe);
      // Once it has a finding, an engine need not raise a bound, but must say that there may be more.
      const bool claims_all = options.all_findings && result.reason.find("raise --unroll") == std::string::npos;
      require(!claims_all || kinds_of(result) == expected, "missed finding", describe);
    } else if (knows_uncut_) {
      // Without an assumption that fails, only a kind that is not checked for can keep threads from their ends.
      const bool is_stopped = truth_.any_fault || (!truth_.any_gets_through && truth_.outcomes.kinds != FindingKinds{});
      // An execution in which the first launch has yet to end need not be counted as one that gets through.
      if (program_.launches > 1 && truth_.outcomes.kinds.has(FindingKind::Hang) &&
          result.verdict == Verdict::Inconclusive)
        return;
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
  bool dpor_is_exact_ = true;
  bool knows_uncut_ = true;
  std::set<std::string> counted_;
};

}  // namespace

std::optional<Mismatch> compare(const Program& program, uint64_t seed, const Settings& settings, Counts& counts) {
  return Comparison(program, seed, settings, counts).run();
}

}  // namespace gpubmc::fuzz
