#include "solver/dpor/thread_table.hpp"

#include <algorithm>
#include <bit>

#include "core/support/invariant.hpp"

namespace gpubmc::dpor {

const StartedGrid* ThreadTable::started_by(uint64_t handle) const {
  if (handle >= threads_.size() || threads_[handle].grid == kNoEvent) return nullptr;
  const StartedGrid& started = started_[threads_[handle].grid];
  return index(started.grid.first) == handle ? &started : nullptr;
}

ThreadId ThreadTable::next_awake(uint32_t thread) const {
  uint64_t mask = UINT64_MAX << thread % 64;
  for (size_t word = thread / 64; word < awake_.size(); ++word, mask = UINT64_MAX) {
    if ((awake_[word] & mask) != 0) return make_id<ThreadId>(64 * word + std::countr_zero(awake_[word] & mask));
  }
  return kNone<ThreadId>;
}

ThreadId ThreadTable::last_awake() const {
  for (size_t word = awake_.size(); word-- > 0;) {
    if (awake_[word] != 0) return make_id<ThreadId>(64 * word + std::bit_width(awake_[word]) - 1);
  }
  return ThreadId{};
}

void ThreadTable::start(const Grid& grid, Index spawn, StepId step, const Past& past) {
  const auto size = static_cast<uint32_t>(grid.size());
  const uint32_t first = index(grid.first);
  threads_.resize(std::max<size_t>(threads_.size(), first + size));
  awake_.resize(threads_.size() / 64 + 1);
  for (uint32_t thread = first; thread < first + size; ++thread) {
    invariant(threads_[thread].grid == kNoEvent, "a thread is started at most once in an execution");
    threads_[thread].grid = static_cast<uint32_t>(started_.size());
    set_awake(make_id<ThreadId>(thread), !grid.is_agent());
  }
  running_ += size;
  started_.push_back({grid, spawn, step, past, size});
}

void ThreadTable::undo_start() {
  const StartedGrid& started = started_.back();
  for (uint32_t rank = 0; rank < started.size; ++rank) {
    const uint32_t thread = index(started.grid.first) + rank;
    invariant(threads_[thread].last == kNoEvent, "a thread's events are removed before its spawn");
    threads_[thread].grid = kNoEvent;
    set_awake(make_id<ThreadId>(thread), false);
  }
  running_ -= started.size;
  started_.pop_back();
}

}  // namespace gpubmc::dpor
