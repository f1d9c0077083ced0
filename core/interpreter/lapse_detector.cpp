#include "core/interpreter/lapse_detector.hpp"

#include <algorithm>

#include "core/model/axioms.hpp"

namespace gpubmc {

std::vector<EventId> LapseDetector::add(EventId id) {
  const Event& event = execution_[id];
  std::vector<EventId> lapses;
  if (event.is_access() && event.space == Space::Shared) {
    const bool is_misuse = execution_.is_strict && misuses_barrier(id);
    if (misses_block(id) || is_misuse) lapses.push_back(id);
  }
  if (event.kind != EventKind::End || event.agent != AgentKind::None) return lapses;
  const Grid& grid = execution_.grid_of(event.thread);
  if (!grid.on_device) return lapses;
  Block& block = blocks_[event.place.block];
  block.before_exits.join(clocks_.xb(event.thread));
  if (++block.exits < grid.threads.volume()) return lapses;
  for (const auto& [thread, access] : block.visits) {
    if (!clocks_.holds(block.before_exits, access)) lapses.push_back(access);
  }
  block = {.has_exited = true};
  return lapses;
}

bool LapseDetector::misses_block(EventId id) {
  const Event& access = execution_[id];
  const ObjectInfo& object = execution_.objects.at(access.object);
  const ThreadState& state = execution_.threads.at(access.thread);
  const Grid& grid = execution_.grids[state.grid];
  if (!needs_running_block(object, grid, state.place)) return false;
  Block& block = blocks_[index(object.owner)];
  if (block.has_exited) return true;
  if (!block.visits.insert_or_assign(access.thread, id).second) return false;
  const uint64_t threads = execution_.grid_of(grid.is_agent() ? grid.origin.issuer : access.thread).threads.volume();
  for (uint32_t rank = 0; rank < threads; ++rank) {
    if (clocks_.xb(access.thread)[index(object.owner) + rank] != 0) return false;
  }
  return true;
}

bool LapseDetector::misuses_barrier(EventId id) {
  const Event& access = execution_[id];
  const std::pair word(access.object, access.offset >> 3);
  const bool is_plain_write = access.kind == EventKind::Write && !is_atomic(access.order);
  if (access.barrier_use == BarrierUse::None || access.barrier_use == BarrierUse::Inval)
    return is_plain_write && barriers_.erase(word) != 0 && access.barrier_use == BarrierUse::None;
  if (access.barrier_use == BarrierUse::BuiltinStep) return false;
  Barrier& barrier = barriers_[word];
  if (is_plain_write) return std::exchange(barrier, {.is_live = true}).is_live;
  if (access.kind == EventKind::Read) {
    if (!access.is_reduction) barrier.tests.push_back(id);
    return false;
  }
  const auto read = make_id<EventId>(index(id) - 1);
  if (!barrier.tests.empty() && barrier.tests.back() == read) barrier.tests.pop_back();
  const uint64_t old = execution_[read].value;
  const uint64_t phase = phase_word::kPhase.of(old);
  const auto saw_phase = [&](EventId test) {
    return phase_word::kPhase.of(execution_[test].value) == phase && clocks_.executes_before(test, access);
  };
  const bool is_early = phase != 0 && is_arrival(old, access.value) && std::ranges::none_of(barrier.tests, saw_phase);
  if (phase_word::kPhase.of(access.value) != phase) barrier.tests.clear();
  return is_early;
}

}  // namespace gpubmc
