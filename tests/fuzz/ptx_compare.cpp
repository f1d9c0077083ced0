#include <fmt/format.h>

#include <random>

#include "core/buffering/load_buffering.hpp"
#include "core/ir/as_ptx.hpp"
#include "solver/protocol/prover.hpp"
#include "tests/fuzz/ptx.hpp"

namespace gpubmc::fuzz {
namespace {

using solver::Engine;

constexpr uint64_t kStatesEvery = 16;

class Comparison {
 public:
  Comparison(const PtxProgram& program, uint64_t seed, Counts& counts)
      : program_(program), random_(seed), counts_(counts), truth_(enumerate(program)), kinds_(truth_.kinds) {}

  std::optional<Mismatch> run(bool uses_smt) {
    const bool lists_states = one_in(kStatesEvery);
    const Engine engine = one_in(4) ? Engine::Auto : Engine::Smt;
    const bool is_direct = one_in(2);
    Options options{.model = Model::Ptx};
    if (one_in(3)) (options.kinds = {}).add(one_in(4) ? FindingKind::Hang : FindingKind::Assertion);
    const LoweredPtx lowered = lower(program_, choose_probe());
    const Code& code = lowered.code;
    const bool may_buffer = possible_load_buffering(as_ptx(code), Question::Findings, budget_).has_value();
    ++counts_[may_buffer ? "ptx: load buffering may matter" : "ptx: load buffering cannot matter"];
    if (truth_.states != truth_.acyclic_states) ++counts_["ptx: load buffering gives a new state"];
    try {
      Options itself = options;
      itself.disable(Reduction::Portability);
      itself.disable(Reduction::Protocols);
      verdict("DPOR", code, itself, Engine::Dpor, may_buffer || has_race());
      if (!may_buffer) counter_system(code);
      states("DPOR", lowered, Engine::Dpor);
      if (uses_smt && is_direct) verdict("the direct encoding", code, itself, Engine::Smt, false);
      if (uses_smt && !is_direct) verdict("with the fast paths", code, options, engine, false);
      if (uses_smt && lists_states) states("SMT", lowered, Engine::Smt);
    } catch (const std::logic_error& error) {
      fail("internal error", error.what());
    }
    return mismatch_;
  }

 private:
  bool one_in(uint64_t count) { return random_() % count == 0; }
  bool has_race() const { return kinds_.has(FindingKind::DataRace) || kinds_.has(FindingKind::ScopeRace); }

  void fail(const std::string& check, const std::string& detail) {
    if (!mismatch_)
      mismatch_ =
          Mismatch{check, fmt::format("{}\nthe axioms give {}, with the probe {}", detail, text(kinds_), probe_)};
  }

  // A state that needs load buffering if there is one, or a cross of two states, which may be forbidden.
  PtxProbe choose_probe() {
    if (truth_.states.empty() || one_in(4)) return {};
    const auto any_state = [&] {
      return *std::next(truth_.states.begin(), static_cast<ptrdiff_t>(random_() % truth_.states.size()));
    };
    std::vector<FinalState> buffered;
    std::ranges::set_difference(truth_.states, truth_.acyclic_states, std::back_inserter(buffered));
    const bool is_buffered = !buffered.empty() && one_in(2);
    const FinalState state = is_buffered ? buffered[random_() % buffered.size()] : any_state();
    const bool is_partial = one_in(3);
    PtxProbe probe;
    for (size_t column = 0; column < state.size(); ++column) {
      if (!is_partial || one_in(2)) probe[column] = is_buffered ? state[column] : any_state()[column];
    }
    const auto matches = [&](const FinalState& one) {
      return std::ranges::all_of(probe, [&](const auto& entry) { return one[entry.first] == entry.second; });
    };
    if (!probe.empty() && std::ranges::any_of(truth_.states, matches)) kinds_.add(FindingKind::Assertion);
    for (const auto& [column, value] : probe) probe_ += fmt::format("{}={} ", column, value);
    return probe;
  }

  void verdict(const std::string& check, const Code& code, const Options& options, Engine engine, bool may_be_open) {
    Context context{options, budget_};
    const Result result = solver::check(code, context, engine);
    ++counts_[fmt::format("ptx: {}: {}", check, name(result.verdict))];
    for (const Reduction reduction : {Reduction::Portability, Reduction::Protocols}) {
      if (context.stats.reductions[std::string(name(reduction))].status() == "applied")
        ++counts_[fmt::format("ptx: {}: {} by {}", check, name(result.verdict), name(reduction))];
    }
    const FindingKinds expected = common(kinds_, options.kinds);
    // A kind that is not checked for may stop every thread.
    const bool is_excused =
        may_be_open || (options.kinds != FindingKinds::all() && kinds_ != FindingKinds{} &&
                        expected == FindingKinds{} && result.reason.starts_with("a kind that was not checked for"));
    const bool is_right = result.verdict == Verdict::Verified    ? expected == FindingKinds{}
                          : result.verdict == Verdict::Violation ? expected.has(result.findings[0].kind)
                                                                 : is_excused && result.verdict != Verdict::Error;
    if (!is_right) fail(check, fmt::format("{}\nunder {}", text(result), text(options)));
  }

  void counter_system(const Code& given) {
    const Code code = as_ptx(given);
    Context context{{.model = Model::AcyclicPtx}, budget_};
    Registry registry(code);
    const bool is_proved = protocol::prove(code, context, registry, {}, [] {}).has_value();
    ++counts_[is_proved ? "ptx: the protocol prover proves" : "ptx: the protocol prover declines"];
    if (is_proved && kinds_ != FindingKinds{}) fail("the protocol prover", "it gives a proof");
    Context portable{{}, budget_};
    if (is_proved && solver::check(code, portable, Engine::Dpor).verdict == Verdict::Violation)
      ++counts_["ptx: the protocol prover proves what scoped RC11 refutes"];
  }

  void states(const std::string& check, const LoweredPtx& probed, Engine engine) {
    if (!one_in(engine == Engine::Dpor ? 4 : 1)) return;
    Context context{{.model = Model::Ptx}, budget_};
    const Outcomes found = solver::outcomes(lower(program_, {}).code, context, engine, probed.observed);
    const bool is_whole = found.incomplete_reason.empty();
    ++counts_[fmt::format("ptx: {} lists {} states", check, is_whole ? "all" : "some")];
    const bool is_right = is_whole ? found.states == truth_.states && found.kinds == truth_.kinds
                                   : engine == Engine::Dpor && std::ranges::includes(truth_.states, found.states);
    if (!is_right) fail(check + "'s states", text(found) + "\nand not\n" + text(Outcomes{truth_.states, truth_.kinds}));
  }

  const PtxProgram& program_;
  std::mt19937_64 random_;
  Counts& counts_;
  const Budget budget_{kSecondsPerProgram, std::nullopt};
  const PtxTruth truth_;
  FindingKinds kinds_;  // with the probe's assertion
  std::string probe_;
  std::optional<Mismatch> mismatch_;
};

}  // namespace

std::optional<Mismatch> compare(const PtxProgram& program, uint64_t seed, const Settings& settings, Counts& counts) {
  return Comparison(program, mix(seed, 1), counts).run(settings.uses_smt);
}

}  // namespace gpubmc::fuzz
