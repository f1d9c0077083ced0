// Reads the events of a split barrier as its author thinks of them: arrivals, expected bytes, tests and phases.
#pragma once

#include "report/explain/history.hpp"
#include "report/report.hpp"

namespace gpubmc::report {

// Less its name.
BarrierState decoded(uint64_t word);

// What a step adds to the bytes that are owed, and how many arrivals it makes.
struct StepEffect {
  int64_t arrivals = 0;
  int64_t bytes = 0;
  uint32_t phase = 0;  // in which it falls
  bool completes = false;
};

inline bool is_barrier_step(const Event& event) { return event.is_update && is_step(event.barrier_use); }
StepEffect effect_of(const Execution& execution, const Event& step);

bool is_test(const Execution& execution, const Event& event);
inline bool is_passed_test(const Execution& execution, const Event& event) {
  return is_test(execution, event) && !event.is_reduction;
}
// The phase that is under way when a test looks.
inline uint32_t phase_seen(const Event& test) { return decoded(test.value).phase; }

// "1 of its 4 arrivals and 64 bytes". `unit` is what arrives.
std::string shortfall(const BarrierState& state, std::string_view unit);

}  // namespace gpubmc::report
