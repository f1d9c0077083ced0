// The time and memory that a check may use, and how far it has come.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "core/support/errors.hpp"

namespace gpubmc {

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

}  // namespace gpubmc
