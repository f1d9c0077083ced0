// The DPOR engine: every consistent execution, once each, on the concrete interpreter.
#pragma once

#include "core/execution/context.hpp"
#include "core/execution/outcomes.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::dpor {

// These can change an answer only to one that is no verdict.
struct Tuning {
  size_t max_bytes = SIZE_MAX;           // of one task's graph
  uint64_t max_work = UINT64_MAX;        // of one pass, in events added
  size_t cached_steps = 1 << 15;         // beyond those of the current execution
  uint64_t work_before_sampling = 4096;  // for each thousand events of the graph
  size_t bytes_per_work = 16;  // a task splits once it has done one unit of work for so many bytes that it must copy
  // How long a pass goes on looking for a bug once it has met an error. The same holds once it cannot verify for any
  // other reason, if the other engine has ended.
  uint64_t work_without_hope = 1 << 22;
  const std::atomic<bool>* rival_has_ended = nullptr;
};

// A key of Stats::counts, present when `max_bytes` ended the exploration.
inline constexpr const char* kGaveWay = "dpor gave way";

// Limits end in an inconclusive result and unmodelled constructs in an error. A witness that fails replay, like any
// other fault of our own, throws std::logic_error.
Result check(const Code& code, Context& context, const Tuning& tuning = {});

// Limits end in Outcomes::incomplete_reason; an unmodelled construct throws InputError.
Outcomes outcomes(const Code& code, Context& context, const std::vector<Observed>& observed, const Tuning& tuning = {});

}  // namespace gpubmc::dpor
