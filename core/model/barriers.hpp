// When a barrier completes and what it hands out, on a concrete execution. This is the definition that replay applies.
// The unroller (encoder/unroll/barrier_matcher.hpp) and DPOR each have a form of their own, which the fuzzer holds to
// it.
#pragma once

#include "core/execution/context.hpp"
#include "core/execution/execution.hpp"

namespace gpubmc {

// Whether two threads that wait with these arrivals, and are among each other's participants, wait for the same
// instance of a barrier.
bool same_barrier(const Arrival& a, const Arrival& b);

// The participants of a Block or Warp barrier, whatever their states. Lanes that do not exist or run are left out.
std::vector<ThreadId> participants_of(const Grid& grid, ThreadId thread, Participants participants, uint64_t mask,
                                      uint32_t warp_size);

// Whether a barrier completes without a member that has exited.
constexpr bool excuses_exited(Participants participants, const Options& options) {
  return participants == Participants::Warp || (participants == Participants::Block && options.allow_early_exit);
}

// If the barrier at which `thread` waits is complete, the threads that it releases, in order; else none.
std::vector<ThreadId> released_threads(const Code& code, const Options& options, const Execution& execution,
                                       ThreadId thread);

// What each of the released threads gets. None stands for an unknown value. Of an Elect, the member at position
// `elected` modulo their number wins.
std::vector<std::optional<uint64_t>> exchanged_values(const Execution& execution, const std::vector<ThreadId>& released,
                                                      uint64_t elected);

}  // namespace gpubmc
