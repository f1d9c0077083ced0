#include "core/interpreter/race_detector.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/model/axioms.hpp"

namespace gpubmc {

bool RaceDetector::knows(const Clock& clock, EventId event) const {
  if (!clock) return false;
  const auto found = std::ranges::lower_bound(*clock, std::pair(execution_[event].thread, event));
  return found != clock->end() && found->first == execution_[event].thread;
}

bool RaceDetector::ordered(EventId earlier, const Event& now, Space space) {
  return execution_[earlier].thread == now.thread ||
         knows(threads_[now.thread].clocks[static_cast<size_t>(space)], earlier);
}

RaceDetector::Clock RaceDetector::joined(const Clock& own, const std::vector<EventId>& events, Space space) const {
  std::vector<std::pair<ThreadId, EventId>> entries;
  std::unordered_set<const void*> merged;
  const auto merge = [&](const Clock& clock) {
    if (clock && merged.insert(clock.get()).second) entries.insert(entries.end(), clock->begin(), clock->end());
  };
  merge(own);
  for (const EventId event : events) {
    merge(published_.at(event)[static_cast<size_t>(space)]);
    entries.emplace_back(execution_[event].thread, event);
  }
  std::ranges::stable_sort(entries);
  // Backwards, so that each thread's latest event is the one kept.
  const auto kept = std::unique(entries.rbegin(), entries.rend(), [](auto a, auto b) { return a.first == b.first; });
  return std::make_shared<Clock::element_type>(kept.base(), entries.end());
}

void RaceDetector::acquire(Thread& thread, EventId read, const Event& tail) {
  for (const EventId head : sequences_.heads(read)) {
    if (!inclusive(execution_[head], tail)) continue;
    for (const Space space : kSpaces) {
      if (!names(synchronised(execution_[head].spaces & tail.spaces, execution_[read].space), space) ||
          ordered(head, tail, space))
        continue;
      Clock& clock = thread.clocks[static_cast<size_t>(space)];
      clock = joined(clock, {head}, space);
    }
  }
}

// All threads that leave a barrier get one shared clock. Each of them also arrived, so it covers what each knew before.
void RaceDetector::pass(Thread& thread, SyncPointId sync_point) {
  const SyncPoint& point = execution_.sync_points[index(sync_point)];
  const bool is_join = execution_[point.before[0]].kind == EventKind::End;
  const auto [shared, is_first] = passed_.try_emplace(sync_point);
  for (const Space space : kSpaces) {
    if (!names(point.spaces, space)) continue;
    const auto at = static_cast<size_t>(space);
    if (is_first) shared->second[at] = joined(is_join ? thread.clocks[at] : nullptr, point.before, space);
    thread.clocks[at] = shared->second[at];
  }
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
    if (ordered(other, now, now.space)) {
      // To a non-coherent load it matters which launch wrote.
      if (has_non_coherent_load_ && &execution_.grid_of(before.thread) != &execution_.grid_of(now.thread) &&
          before.kind == EventKind::Write && execution_.grid_of(before.thread).on_device) {
        return false;
      }
      const bool is_repeat = !is_atomic(now.order) && before.site == now.site && before.kind == now.kind;
      return same_extent(before, now) && (covers_all || is_repeat);
    }
    if (const auto kind = conflict(before, now)) suspect(*kind, other, id);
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
    if (last != nullptr && last->thread == now.thread && last->site == now.site && same_extent(*last, now))
      peers.pop_back();
    peers.push_back(id);
    return;
  }
  // Inclusive atomics of one extent never race, which spares a counter the comparison of every pair.
  word.atomic_scopes.add(now.scope, now.place);
  if (!word.atomics.empty() && !same_extent(execution_[word.atomics[0]], now)) word.atomics_have_one_extent = false;
  if (!word.atomics_have_one_extent || !word.atomic_scopes.all_inclusive()) compare(word.atomics, id);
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
      if (!ordered(use, now, Space::Global)) suspect(FindingKind::InvalidAccess, use, id);
    }
  }
}

void RaceDetector::add(EventId id) {
  const Event& event = execution_[id];
  Thread& thread = threads_[event.thread];
  sequences_.add(id);
  if (event.sync_point != kNone<SyncPointId>) pass(thread, event.sync_point);
  if (event.kind == EventKind::Read && is_atomic(event.order) && !event.is_reduction) {
    if (acquires(event.order)) acquire(thread, id, event);
    if (event.sources[0] != kInitialValue) thread.unacquired.push_back(id);
  }
  if (event.kind == EventKind::Fence && acquires(event.order)) {
    for (const EventId read : thread.unacquired) acquire(thread, read, event);
    // No later fence can add to the widest one.
    if (event.spaces == Spaces::All && event.scope == Scope::System) thread.unacquired.clear();
  }
  if (event.is_access()) {
    const int64_t first = event.offset >> 3;
    const int64_t extra = ((event.offset & 7) + event.size - 1) >> 3;
    for (int64_t word = first; word <= first + extra; ++word) touch(words_[event.object][word], id);
  }
  if (event.is_access() || event.kind == EventKind::Free) watch_lifetime(id);
  const bool precedes_sync_point =
      event.kind == EventKind::Arrive || event.kind == EventKind::Spawn || event.kind == EventKind::End;
  if (precedes_sync_point || (event.kind != EventKind::Read && releases(event.order))) published_[id] = thread.clocks;
  if (event.kind == EventKind::End) threads_.erase(event.thread);
}

}  // namespace gpubmc
