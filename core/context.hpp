// What travels with one check: its options, its budget and its counters. There are no globals.
#pragma once

#include <array>
#include <atomic>
#include <bitset>
#include <chrono>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "core/finding.hpp"
#include "core/memory_model.hpp"

namespace gpubmc {

// Bad or unsupported input. The message is for the user, and has FILE:LINE where there is one.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Time, memory or a stated limit ran out, or the check was cancelled. The message names the flag that would help.
struct LimitReached : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Reduction : uint8_t {
  Slice,
  Phases,
  Footprints,
  Segments,
  Affine,
  Probe,
  Symmetry,
  Counters,
  Values,
  Locks
};

struct ReductionInfo {
  Reduction reduction;
  std::string_view name;
  std::string_view summary;
};

inline constexpr std::array kReductions{
    ReductionInfo{Reduction::Slice, "slice", "build no value that reaches no address, branch or assertion"},
    ReductionInfo{Reduction::Phases, "phases", "resolve reads that barriers, launches and joins already order"},
    ReductionInfo{Reduction::Footprints, "footprints", "give no reads-from or coherence order to unobserved memory"},
    ReductionInfo{Reduction::Segments, "segments", "ask happens-before of segments, not of single accesses"},
    ReductionInfo{Reduction::Affine, "affine", "separate addresses that differ by a constant without the solver"},
    ReductionInfo{Reduction::Probe, "probe", "try one concrete schedule on a suspected race before the solver"},
    ReductionInfo{Reduction::Symmetry, "symmetry", "let interchangeable threads take their turns in one order only"},
    ReductionInfo{Reduction::Counters, "counters", "know what a counter returns from the place of each update"},
    ReductionInfo{Reduction::Values, "values", "work out which values a location holds, and in which order"},
    ReductionInfo{Reduction::Locks, "locks", "know that critical sections follow each other"},
};

// Eager gives the solver every axiom at once; Lazy adds an axiom when a candidate execution breaks it.
enum class Encoding : uint8_t { Lazy, Eager };

struct Options {
  Model model = Model::ScopedRc11;
  bool allow_early_exit = false;
  FindingKinds kinds = FindingKinds::all();
  bool all_findings = false;
  std::optional<uint32_t> unroll;  // none: deepen
  std::bitset<kReductions.size()> disabled;
  Encoding encoding = Encoding::Lazy;
  unsigned jobs = 1;

  bool uses(Reduction reduction) const { return !disabled[static_cast<size_t>(reduction)]; }
  void disable(Reduction reduction) { disabled.set(static_cast<size_t>(reduction)); }
  Scope effective(Scope scope) const { return model == Model::Rc11 ? Scope::System : scope; }
};

// How far a check has come, for a thread that watches it. No verdict depends on it.
struct Progress {
  enum class Phase : uint8_t { Compiling, Unrolling, Solving, Exploring };

  std::atomic<Phase> phase = Phase::Compiling;
  std::atomic<uint64_t> bound = 0;  // of the loop that was last deepened
  std::atomic<uint64_t> executions = 0;
  // The blocks or the questions of this phase. A total of 0 is unknown.
  std::atomic<uint64_t> done = 0;
  std::atomic<uint64_t> total = 0;

  void begin(Phase next, uint64_t count = 0) {
    done = 0;
    total = count;
    phase = next;
  }
};

// Safe to use from several threads. A budget with a parent is spent when the parent is.
class Budget {
 public:
  Budget() = default;
  Budget(std::optional<double> seconds, std::optional<uint64_t> megabytes, const Budget* parent = nullptr);
  explicit Budget(const Budget* parent) : parent_(parent) {}

  void cancel() { cancelled_ = true; }
  // Why work must stop, if it must. It costs a clock reading: poll every few thousand steps.
  std::optional<std::string> spent() const;
  // Throws LimitReached when spent.
  void check() const;
  // The tightest limit on memory, its own or an ancestor's.
  std::optional<uint64_t> megabytes() const;
  // One for a budget and all its descendants.
  Progress& progress() const { return parent_ != nullptr ? parent_->progress() : progress_; }

 private:
  using Clock = std::chrono::steady_clock;
  bool memory_exceeded(Clock::time_point now) const;

  const Budget* parent_ = nullptr;
  std::optional<double> seconds_;
  std::optional<uint64_t> megabytes_;
  Clock::time_point start_ = Clock::now();
  std::atomic<bool> cancelled_ = false;
  mutable std::atomic<bool> out_of_memory_ = false;
  mutable std::atomic<Clock::time_point> memory_read_at_{};
  mutable Progress progress_;
};

struct Stats {
  std::map<std::string, uint64_t> counts;
  std::map<std::string, double> seconds;  // by phase
};

// Adds its lifetime to a phase.
class PhaseTimer {
 public:
  PhaseTimer(Stats& stats, const std::string& phase) : total_(stats.seconds[phase]) {}
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;
  ~PhaseTimer() { total_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  double& total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct Context {
  Options options;
  const Budget& budget;
  Stats stats;
};

}  // namespace gpubmc
