#include "core/interpreter/race_detector.hpp"

#include <algorithm>

#include "core/model/axioms.hpp"

namespace gpubmc {
namespace {

// False if a store could be excused by its value against `now`, and not against `before`.
bool races_wherever(const Event& now, const Event& before) {
  return !now.allows_equal || (before.allows_equal && before.value == now.value);
}

}  // namespace

bool RaceDetector::is_overwritten(EventId earlier, const Event& now) {
  const Event& before = execution_[earlier];
  for (unsigned at = 0; execution_.is_asynchronous && at < now.size; ++at) {
    const auto byte = static_cast<int64_t>(static_cast<uint64_t>(now.offset) + at);
    const bool is_common = static_cast<uint64_t>(byte) - static_cast<uint64_t>(before.offset) < before.size;
    if (is_common && agents_writes_[now.object][byte >> 3][byte & 7] <= earlier) return false;
  }
  return execution_.is_asynchronous;
}

void RaceDetector::suspect(FindingKind kind, EventId first, EventId second) {
  if (!options_.kinds.has(kind) || !seen_.emplace(kind, execution_[first].site, execution_[second].site).second) return;
  suspects_.push_back({kind, first, second});
  saw_race_ = saw_race_ || is_race(kind);
}

// Also forgets the accesses that the new one makes redundant: whatever would race with them races with it.
void RaceDetector::compare(std::vector<EventId>& earlier, EventId id) {
  const Event& now = execution_[id];
  const bool covers_all = now.kind == EventKind::Write && !is_atomic(now.order) && !options_.all_findings &&
                          options_.kinds.has(FindingKind::DataRace);
  std::erase_if(earlier, [&](EventId other) {
    const Event& before = execution_[other];
    if (!overlap(before, now)) return false;
    if (must_precede(execution_, now, before)) suspect(FindingKind::DataRace, other, id);
    if (clocks_.is_ordered(other, now)) {
      // To a non-coherent load it matters which launch wrote.
      if (has_non_coherent_load_ &&
          execution_.grid_of(before.thread).launch() != execution_.grid_of(now.thread).launch() &&
          before.kind == EventKind::Write && execution_.grid_of(before.thread).on_device) {
        return false;
      }
      const bool is_repeat = !is_atomic(now.order) && before.site == now.site && before.kind == now.kind;
      return same_extent(before, now) && (covers_all || is_repeat) && races_wherever(now, before);
    }
    const bool is_conceded = !execution_.is_strict && is_shared_step(before.barrier_use, now.space) &&
                             is_shared_step(now.barrier_use, now.space);
    if (const auto kind = conflict(before, now); kind && !is_conceded && !is_overwritten(other, now))
      suspect(*kind, other, id);
    return false;
  });
}

void RaceDetector::touch(Word& word, EventId id) {
  const Event& now = execution_[id];
  const bool writes = now.kind == EventKind::Write;
  compare(word.plain_writes, id);
  if (writes) compare(word.plain_reads, id);
  if (!is_atomic(now.order)) {
    compare(word.atomics, id);
    std::vector<EventId>& peers = writes ? word.plain_writes : word.plain_reads;
    const Event* last = peers.empty() ? nullptr : &execution_[peers.back()];
    if (last != nullptr && last->thread == now.thread && last->site == now.site && same_extent(*last, now) &&
        races_wherever(now, *last))
      peers.pop_back();
    peers.push_back(id);
    return;
  }
  // Inclusive atomics of one extent never race, which spares a counter the comparison of every pair.
  const bool has_any_scope = !execution_.is_strict && is_shared_step(now.barrier_use, now.space);
  word.atomic_scopes.add(now.scope, now.place);
  word.has_only_steps = word.has_only_steps && has_any_scope;
  if (!word.atomics.empty() && !same_extent(execution_[word.atomics[0]], now)) word.atomics_have_one_extent = false;
  if (!word.atomics_have_one_extent || (!word.atomic_scopes.all_inclusive() && !word.has_only_steps))
    compare(word.atomics, id);
  word.atomics.push_back(id);
}

void RaceDetector::watch_lifetime(EventId id) {
  const Event& now = execution_[id];
  if (execution_.objects.at(now.object).storage != Storage::Heap) return;
  if (const auto free = freed_.find(now.object); free != freed_.end()) {
    suspect(FindingKind::InvalidAccess, id, free->second);
  } else if (now.kind != EventKind::Free) {
    heap_uses_[now.object].push_back(id);
  } else {
    freed_[now.object] = id;
    for (const EventId use : heap_uses_[now.object]) {
      if (!clocks_.happens_before(use, now, Space::Global)) suspect(FindingKind::InvalidAccess, use, id);
    }
  }
}

void RaceDetector::add(EventId id) {
  const Event& event = execution_[id];
  clocks_.enter(id);
  if (event.is_access()) {
    const int64_t first = event.offset >> 3;
    const int64_t extra = ((event.offset & 7) + event.size - 1) >> 3;
    for (int64_t word = first; word <= first + extra; ++word) touch(words_[event.object][word], id);
  }
  if (event.is_access() || event.kind == EventKind::Free) watch_lifetime(id);
  if (event.agent != AgentKind::None && event.kind == EventKind::Write && !is_atomic(event.order)) {
    for (unsigned at = 0; at < event.size; ++at) {
      const auto byte = static_cast<int64_t>(static_cast<uint64_t>(event.offset) + at);
      agents_writes_[event.object][byte >> 3][byte & 7] = id;
    }
  }
  if (execution_.is_asynchronous) {
    for (const EventId access : lapses_.add(id)) suspect(FindingKind::InvalidAccess, access, access);
  }
  clocks_.leave(id);
}

}  // namespace gpubmc
