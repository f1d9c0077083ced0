// Explains why a thread waits for ever at a split barrier, or for the products of its warpgroup.
#include <fmt/format.h>

#include <algorithm>

#include "report/explain/barrier_states.hpp"
#include "report/explain/explain.hpp"

namespace gpubmc::report {

const Event* failing_test(const Execution& execution, const ThreadState& state) {
  if (state.ending != Ending::Spinning) return nullptr;
  for (const EventId id : state.idle_events) {
    if (is_test(execution, execution[id]) && execution[id].is_reduction) return &execution[id];
  }
  return nullptr;
}

Cause incomplete_phase(const Narrator& narrator, const Event& test) {
  const Execution& execution = narrator.execution();
  const EventId id = id_of(execution, test);
  const BarrierState state = decoded(test.value);
  const std::string barrier = narrator.barrier(test);
  const auto is_own = [&](const Event& event) {
    return event.thread == test.thread && same_extent(event, test) &&
           (is_passed_test(execution, event) || is_barrier_step(event));
  };
  // The phase that was under way when the thread last looked is the one that it most likely waits for.
  const EventId last = last_before(execution, id, is_own);
  uint32_t awaited = 0;
  if (last != kNoEvent)
    awaited = execution[last].is_update ? effect_of(execution, execution[last]).phase : phase_seen(execution[last]);
  const bool is_untouched = state.pending == state.expected && state.bytes == 0;
  if (test.barrier_use == BarrierUse::Step && state.phase >= awaited + 2) {
    const uint32_t missed = awaited + (state.phase - awaited) % 2;
    return {"missed-phase",
            fmt::format("{} has missed phase {} of {}: the barrier has gone on to phase {}, which has the same parity "
                        "and never completes",
                        narrator.thread(test).text, std::min(missed, state.phase - 2), barrier, state.phase),
            narrator.stack(test), id};
  }
  Cause cause{state.pending == 0 && state.bytes != 0 ? "short-of-bytes" : "short-of-arrivals",
              fmt::format("{} waits{} for phase {} of {}, which is short of {}", narrator.thread(test).text,
                          narrator.when(id), state.phase, barrier, shortfall(state, narrator.arriving_unit(test))),
              narrator.stack(test), id};
  if (state.bytes < 0) cause.text += ": too few were expected";
  if (test.barrier_use == BarrierUse::Step && state.phase == 0 && is_untouched && last == kNoEvent)
    cause.text += "; a barrier on which nothing has happened passes only parity 1";
  return cause;
}

Cause absent_warps(const Narrator& narrator, ThreadId waiter) {
  const Execution& execution = narrator.execution();
  const Grid& grid = execution.grid_of(waiter);
  const uint32_t lanes = narrator.code().warp_size;
  const uint32_t own = grid.rank_in_block(waiter) / lanes;
  const uint32_t first = own - own % kWarpsPerWarpgroup;
  std::array<std::vector<SiteId>, kWarpsPerWarpgroup> issued;
  for (const Event& event : execution.events) {
    if (event.kind != EventKind::Issue || event.queue != Queue::Products ||
        event.place.block != execution.threads.at(waiter).place.block)
      continue;
    const uint32_t member = grid.rank_in_block(event.thread) / lanes - first;
    if (member < kWarpsPerWarpgroup) issued[member].push_back(event.site);
  }
  std::vector<uint32_t> absent;
  const std::vector<SiteId>& wanted = issued[own - first];
  for (uint32_t member = 0; member < kWarpsPerWarpgroup; ++member) {
    if (std::ranges::mismatch(wanted, issued[member]).in1 != wanted.end()) absent.push_back(first + member);
  }
  const std::string rule =
      fmt::format("all of warps {} to {} must issue each product together", first, first + kWarpsPerWarpgroup - 1);
  if (absent.empty()) return {"absent-warp", rule + ", at one call and in one iteration"};
  const std::vector<SiteId>& other = issued[absent[0] - first];
  return {"absent-warp",
          fmt::format("{}, and warp{} {} never issue{} this one", rule, absent.size() == 1 ? "" : "s",
                      fmt::join(absent, ", "), absent.size() == 1 ? "s" : ""),
          narrator.stack(*std::ranges::mismatch(wanted, other).in1)};
}

}  // namespace gpubmc::report
