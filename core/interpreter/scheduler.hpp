// All threads of a program on the interpreter, scheduled as a witness directs.
#pragma once

#include <deque>
#include <unordered_set>

#include "core/interpreter/interpreter.hpp"
#include "core/interpreter/recorder.hpp"

namespace gpubmc {

class Scheduler {
 public:
  Scheduler(const Code& code, const Options& options, const Budget& budget, const Witness& witness);

  // Until nothing can move, a finding makes going on pointless, or the witness's limit is reached.
  void run();
  const Recorder& recorder() const { return recorder_; }

 private:
  struct Thread {
    Interpreter interpreter;
    ThreadId id{};
    ThreadState& state;
    Action action;                  // the one it is at, or was stopped at
    std::vector<EventId> accesses;  // the first event of each
  };
  struct RunningGrid {
    std::vector<Value> arguments;
    SyncPointId started = kNone<SyncPointId>;
    std::vector<EventId> ends;
    std::vector<ThreadId> joiners;
  };

  bool is_done();
  bool refill();
  void wake_spinners();
  void next_step();
  Thread& thread_for(ThreadId id);
  void advance(Thread& thread);
  void stop(Thread& thread, Ending ending);
  void finish(Thread& thread);
  void spin(Thread& thread);

  // These say whether the thread can go on.
  bool perform(Thread& thread);
  bool access(Thread& thread);
  bool free(Thread& thread);
  bool join(Thread& thread);
  bool fail(Thread& thread, Fault fault, const Event& attempt);

  Event event_at(const Thread& thread, EventKind kind);
  std::optional<uint64_t> chosen(const Thread& thread) const;
  void choose(Thread& thread);
  void start(Thread& thread);
  void add_grid(const Grid& grid, RunningGrid launch);
  void arrive(Thread& thread);
  void try_release(ThreadId waiter);

  const Code& code_;
  const Options& options_;
  const Budget& budget_;
  const Witness& witness_;
  std::shared_ptr<Registry> registry_;
  Recorder recorder_;
  Execution& execution_;
  std::unordered_map<ThreadId, Thread> threads_;  // those that have begun and not exited
  std::vector<RunningGrid> running_;              // as Execution::grids
  std::map<ThreadId, uint32_t> grid_at_;          // by first thread
  std::unordered_set<Moment, MomentHash> steps_;  // those still to come
  size_t cursor_ = 0;
  std::unordered_set<ThreadId> gated_;  // waiting for their turn
  std::deque<ThreadId> ready_;
  std::deque<std::pair<ThreadId, uint32_t>> blocks_;  // not yet begun: first thread and size
  std::deque<ThreadId> preempted_;
  std::vector<ThreadId> spinning_;
  std::unordered_map<ThreadId, std::set<ThreadId>> waiters_;  // by block, at barriers that excuse an exit
  bool has_retried_chances_ = false;
  int64_t fuel_;
  size_t next_look_;
};

}  // namespace gpubmc
