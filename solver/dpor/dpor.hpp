// The DPOR engine: every consistent execution, once each, on the concrete interpreter.
#pragma once

#include "core/execution/context.hpp"
#include "core/execution/outcomes.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::dpor {

// Limits on effort. None can turn `verified` into a violation or the reverse; at worst the result is inconclusive.
struct Tuning {
  size_t max_bytes = SIZE_MAX;           // of one task's graph
  uint64_t max_work = UINT64_MAX;        // of one pass, in events added
  size_t cached_steps = 1 << 15;         // beyond those of the current execution
  uint64_t work_before_sampling = 4096;  // for each thousand events of the graph
  size_t bytes_per_work = 16;  // a task splits once it has done one unit of work for so many bytes that it must copy
  // How much work a pass spends on looking for a bug once it cannot verify. That counts from the first unsupported
  // construct; for any other reason, such as a guessed value, only once the other engine has ended.
  uint64_t bug_search_work = 1 << 22;
  const std::atomic<bool>* other_engine_has_ended = nullptr;
};

// A key of Stats::counts, present when `max_bytes` ended the exploration.
inline constexpr const char* kOutOfMemory = "dpor gave way";

// Limits end in an inconclusive result and unmodelled constructs in an error. A witness that fails replay, like any
// other fault of our own, throws std::logic_error.
Result check(const Code& code, Context& context, const Tuning& tuning = {});

// Limits end in Outcomes::incomplete_reason; an unmodelled construct throws InputError.
Outcomes outcomes(const Code& code, Context& context, const std::vector<Observed>& observed, const Tuning& tuning = {});

}  // namespace gpubmc::dpor
