// The threads of an execution graph: which have been started, the last event of each, and which are *awake*, that is,
// have not ended, do not wait at a barrier and are no agents. Each change has an inverse, for backtracking.
#pragma once

#include <utility>

#include "solver/dpor/node.hpp"

namespace gpubmc::dpor {

// The threads that one Spawn or Issue has started: the grid of a kernel, a single host thread or an agent.
struct StartedGrid {
  Grid grid;
  Index spawn = kNoEvent;  // kNoEvent for the main thread
  StepId step = kNone<StepId>;
  Past past;  // the clocks with which each of its threads begins
  uint32_t size = 0;
  uint32_t exited = 0;
};

class ThreadTable {
 public:
  // One more than the highest id that has been started in any execution so far.
  size_t id_limit() const { return threads_.size(); }
  size_t bytes() const { return threads_.size() * sizeof(Entry) + started_.size() * sizeof(StartedGrid); }

  const std::vector<StartedGrid>& started() const { return started_; }
  const StartedGrid& started_of(ThreadId thread) const { return started_[threads_[index(thread)].grid]; }
  // Null if the handle names nothing that has been started.
  const StartedGrid* started_by(uint64_t handle) const;
  ThreadId issuer_or_self(ThreadId thread) const {
    const Grid& grid = started_of(thread).grid;
    return grid.is_agent() ? grid.origin.issuer : thread;
  }
  Index last_of(ThreadId thread) const { return threads_[index(thread)].last; }
  bool all_exited() const { return running_ == 0; }

  bool is_awake(ThreadId thread) const { return (awake_[index(thread) / 64] >> index(thread) % 64 & 1) != 0; }
  // The first awake thread from `thread` on, or kNone.
  ThreadId next_awake(uint32_t thread) const;
  // The last awake thread, or thread 0 if there is none.
  ThreadId last_awake() const;

  // Gives the event that was the last until now.
  Index replace_last(ThreadId thread, Index event) { return std::exchange(threads_[index(thread)].last, event); }
  void set_awake(ThreadId thread, bool awake) {
    uint64_t& word = awake_[index(thread) / 64];
    const uint64_t bit = uint64_t{1} << index(thread) % 64;
    word = awake ? word | bit : word & ~bit;
  }
  void start(const Grid& grid, Index spawn, StepId step, const Past& past);
  void undo_start();
  void end(ThreadId thread, Ending ending) {
    set_awake(thread, false);
    if (ending != Ending::Exited) return;
    --running_;
    ++started_[threads_[index(thread)].grid].exited;
  }
  void undo_end(ThreadId thread, Ending ending, bool is_agent) {
    set_awake(thread, !is_agent);
    if (ending != Ending::Exited) return;
    ++running_;
    --started_[threads_[index(thread)].grid].exited;
  }

 private:
  struct Entry {
    Index last = kNoEvent;
    uint32_t grid = kNoEvent;  // in started_
  };

  std::vector<Entry> threads_;
  std::vector<uint64_t> awake_;  // a bit for each thread
  std::vector<StartedGrid> started_;
  uint64_t running_ = 0;  // started and not exited
};

}  // namespace gpubmc::dpor
