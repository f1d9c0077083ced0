// What the comparisons of both kinds of program share: the seeded choice of options, and the checks against the truth.
#pragma once

#include <functional>

#include "solver/solver.hpp"
#include "tests/fuzz/brute_force.hpp"
#include "tests/fuzz/compare.hpp"

namespace gpubmc::fuzz {

using FinalState = std::vector<uint64_t>;

inline constexpr double kSecondsPerProgram = 120;
inline constexpr uint64_t kMostMegabytes = 4000;  // of the whole process
inline constexpr uint64_t kMostWork = 100'000;
inline constexpr uint64_t kEffortPerGraph = 10;  // about what brute force needs

std::string text(FindingKinds kinds);
std::string text(const Outcomes& outcomes);
std::string text(const Options& options);
std::string text(const Result& result);
FindingKinds common(FindingKinds a, FindingKinds b);
FindingKinds kinds_of(const Result& result);

class Checks {
 public:
  Checks(uint64_t seed, const Settings& settings, Counts& counts) : seed_(seed), settings_(settings), counts_(counts) {}
  Checks(const Checks&) = delete;
  Checks& operator=(const Checks&) = delete;
  virtual ~Checks() = default;

  std::optional<Mismatch> run();

 protected:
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
    CounterSystem,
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

  // Throws the first Mismatch.
  virtual void all_checks() = 0;

  void begin(const std::string& check, const std::string& configuration = {});
  void require(bool holds, const std::string& what, const std::function<std::string()>& got) const;
  void check_outcomes(const Outcomes& got, bool counts, bool must_be_complete);
  Options varied_options() const;
  // A mixture of two reachable final states, which may or may not be reachable.
  FinalState probed_state() const;
  // Notes that the main thread asserts against it from now on.
  void forbid(const FinalState& state);
  // An engine's result, which must neither verify a program with a finding nor have one that the truth lacks.
  Result sound_verdict(const std::string& check, const Code& code, solver::Engine engine, const Options& options);

  uint64_t seed_;
  const Settings& settings_;
  Counts& counts_;
  Options options_;
  Budget budget_{kSecondsPerProgram, kMostMegabytes};
  Truth truth_;
  Stats stats_;  // of the last verdict

 private:
  void shrink_thresholds(Thresholds& thresholds) const;

  std::string check_;
  std::string configuration_;
  std::string probe_;
};

}  // namespace gpubmc::fuzz
