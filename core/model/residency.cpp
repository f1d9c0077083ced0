#include "core/model/residency.hpp"

#include <algorithm>
#include <utility>

#include "core/model/axioms.hpp"
#include "core/model/barriers.hpp"
#include "core/model/final_states.hpp"

namespace gpubmc {
namespace {

bool takes_places(const Grid& grid) { return grid.on_device && !grid.is_agent() && !grid.selection; }

// The most places of one launch that are taken at once, if these events alone happen, in their order. The blocks of a
// cluster start together.
uint64_t most_places_taken(const Execution& execution, const EventSet& happens) {
  std::vector<uint64_t> taken(execution.grids.size());
  std::unordered_map<uint32_t, uint64_t> unfinished;  // threads, by block or cluster
  uint64_t most = 0;
  for (size_t at = 0; at < execution.events.size(); ++at) {
    const Event& event = execution.events[at];
    if (!happens[at] || (event.kind != EventKind::Start && event.kind != EventKind::End)) continue;
    const uint32_t launch = execution.threads.at(event.thread).grid;
    const Grid& grid = execution.grids[launch];
    if (!takes_places(grid)) continue;
    const uint64_t blocks = grid.cluster.volume();
    const auto [unit, is_new] =
        unfinished.try_emplace(blocks > 1 ? event.place.cluster : event.place.block, blocks * grid.threads.volume());
    if (is_new) most = std::max(most, taken[launch] += blocks);
    if (event.kind == EventKind::End && --unit->second == 0) taken[launch] -= blocks;
  }
  return most;
}

// A thread's final state may be a finding only with those of its block-mates.
EventSet leading_to(const Finding& finding) {
  const Execution& execution = *finding.execution;
  const Axioms axioms(execution);
  const EventId last = make_id<EventId>(execution.events.size() - 1);
  EventSet ends(axioms.causality().only(last).size());
  for (const EventId event : finding.events) ends[index(event)] = true;
  for (const ThreadId thread : finding.threads) {
    const Place& place = execution.threads.at(thread).place;
    for (const auto& [mate, state] : execution.threads) {
      if (distance(state.place, place) <= Scope::Block) ends[index(state.last_event)] = true;
    }
  }
  return axioms.causality().closure(ends, Direction::Backward) | ends;
}

bool has_started_all_that_fit(const Execution& execution, const Grid& grid, uint32_t places) {
  const auto has_started = [&](ThreadId first, uint64_t size) {
    const auto end = execution.threads.lower_bound(make_id<ThreadId>(index(first) + size));
    return static_cast<uint64_t>(std::distance(execution.threads.lower_bound(first), end)) == size;
  };
  if (!takes_places(grid)) return !grid.selection && has_started(grid.first, grid.size());
  const Occupancy blocks = occupancy_of(execution, grid);
  return (blocks.unstarted.empty() || blocks.running.size() == places) &&
         std::ranges::all_of(blocks.running, [&](ThreadId first) { return has_started(first, grid.threads.volume()); });
}

}  // namespace

Occupancy occupancy_of(const Execution& execution, const Grid& launch) {
  Occupancy occupancy;
  if (!takes_places(launch)) return occupancy;
  const uint64_t size = launch.threads.volume();
  auto thread = execution.threads.lower_bound(launch.first);
  for (uint64_t first = index(launch.first); first < index(launch.first) + launch.size(); first += size) {
    uint64_t started = 0;
    uint64_t exited = 0;
    for (; thread != execution.threads.end() && index(thread->first) < first + size; ++thread, ++started)
      exited += thread->second.ending == Ending::Exited ? 1 : 0;
    if (exited < size) (started == 0 ? occupancy.unstarted : occupancy.running).push_back(make_id<ThreadId>(first));
  }
  return occupancy;
}

bool fits_in(uint32_t places, const Finding& finding) {
  const Execution& execution = *finding.execution;
  if (most_places_taken(execution, EventSet(execution.events.size(), true)) <= places) return true;
  return finding.kind != FindingKind::Hang && most_places_taken(execution, leading_to(finding)) <= places;
}

bool is_in_interleaved_order(const Execution& execution) {
  std::map<std::pair<ObjectId, int64_t>, EventId> last;
  for (size_t at = 0; at < execution.events.size(); ++at) {
    const Event& access = execution.events[at];
    for (unsigned byte = 0; access.is_access() && byte < access.size; ++byte) {
      EventId& write = last.try_emplace({access.object, access.offset + byte}, kInitialValue).first->second;
      const auto id = make_id<EventId>(at);
      if (access.kind == EventKind::Read ? access.sources[byte] != write : !execution.co_before(write, id))
        return false;
      if (access.kind == EventKind::Write) write = id;
    }
  }
  return true;
}

std::vector<ThreadId> stuck_in_places(const Code& code, const Options& options, const Execution& execution) {
  const auto is_full = [&](const Grid& grid) {
    return has_started_all_that_fit(execution, grid, options.resident.value_or(UINT32_MAX));
  };
  if (!std::ranges::all_of(execution.grids, is_full) || !unstuck_threads(execution).empty()) return {};
  std::vector<ThreadId> spinning;
  std::vector<ThreadId> waiting;
  std::optional<uint32_t> judged_block;
  for (const auto& [thread, state] : execution.threads) {
    if (state.ending == Ending::AtBarrier) {
      const bool is_judged = state.arrival.participants == Participants::Block &&
                             std::exchange(judged_block, state.place.block) == state.place.block;
      if (!is_judged && !released_threads(code, options, execution, thread).empty()) return {};
    } else if (state.ending == Ending::Exited) {
      continue;
    } else if (state.ending != Ending::Spinning && state.ending != Ending::Joining) {
      return {};
    }
    (state.ending == Ending::Spinning && !state.waits_for_members ? spinning : waiting).push_back(thread);
  }
  if (!spinning.empty()) spinning.insert(spinning.end(), waiting.begin(), waiting.end());
  return spinning;
}

}  // namespace gpubmc
