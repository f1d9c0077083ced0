// All threads of a program on the interpreter, scheduled as a witness directs.
#pragma once

#include <deque>
#include <unordered_set>

#include "core/interpreter/interpreter.hpp"
#include "core/interpreter/promises.hpp"
#include "core/interpreter/recorder.hpp"

namespace gpubmc {

class Scheduler {
 public:
  Scheduler(const Code& code, const Options& options, const Budget& budget, const Witness& witness);

  // Until nothing can move, a finding makes going on pointless, or the witness's limit is reached.
  void run();
  const Recorder& recorder() const { return recorder_; }
  Execution& execution() { return execution_; }
  bool kept_promises() const { return promises_.are_kept(); }
  // Empty unless the witness buffers loads.
  const Dependencies& dependencies() const { return dependencies_; }
  // The events of the steps.
  const std::vector<EventId>& directed() const { return directed_; }

 private:
  struct Thread {
    Interpreter interpreter;
    ThreadId id{};
    ThreadState& state;
    Action action;                  // the one it is at, or was stopped at
    std::vector<EventId> accesses;  // the first event of each
    // How many agents of each queue it has covered, and how many of them for their reads.
    std::array<uint32_t, kQueues> covered{};
    std::array<uint32_t, kQueues> covered_reads{};
    SyncPointId last_barrier = kNone<SyncPointId>;
    bool has_followed = false;  // an agent: it has waited for those that it follows
    bool may_spin = false;      // at a wait, which would otherwise put it to sleep
  };
  struct Issued {
    ThreadId agent{};
    uint32_t group = 0;
    Instance instance{};
  };
  struct AgentQueue {
    std::vector<Issued> agents;
    // The last Await of an agent that follows them, and how many it covers.
    EventId followed_at = kNone<EventId>;
    uint32_t followed = 0;
  };
  struct RunningGrid {
    std::vector<Value> arguments;
    SyncPointId started = kNone<SyncPointId>;
    std::vector<EventId> ends;
    std::vector<ThreadId> joiners;  // of an agent, those that await it
    SyncPointId ended = kNone<SyncPointId>;
    uint64_t unfinished = 0;  // threads and agents
    uint32_t follows = 0;     // an agent: how many of its issuer's
    Origin start_control{};
    Origin end_control{};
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
  bool await(Thread& thread);
  bool follow(Thread& agent);
  bool has_ended(Thread& waiter, ThreadId agent);
  bool sleeps(Thread& thread, Event test);
  bool fail(Thread& thread, Fault fault, const Event& attempt);

  Event event_at(const Thread& thread, EventKind kind);
  std::optional<uint64_t> chosen(const Thread& thread) const;
  Origin depend(Thread& thread, EventId event, Origin data = {});
  Origin meet(const std::vector<ThreadId>& members);
  void choose(Thread& thread);
  void leap(Thread& thread);
  void start(Thread& thread);
  void add_grid(const Grid& grid, RunningGrid launch);
  void issue(Thread& thread);
  void locate(Thread& thread);
  void wake(const std::vector<ThreadId>& threads);
  void note_end(uint32_t grid, EventId end);
  void arrive(Thread& thread);
  void try_release(ThreadId waiter);

  const Code& code_;
  const Options& options_;
  const Budget& budget_;
  const Witness& witness_;
  std::shared_ptr<Registry> registry_;
  Recorder recorder_;
  Execution& execution_;
  Promises promises_{execution_};
  Dependencies dependencies_;
  std::vector<EventId> directed_;
  std::unordered_map<Moment, uint32_t, MomentHash> fence_ranks_;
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
  std::map<std::array<uint64_t, 3>, uint64_t> counted_waiters_;
  std::map<std::pair<ThreadId, Queue>, AgentQueue> queues_;    // by thread, or by a warp's first lane
  std::unordered_map<Moment, ThreadId, MomentHash> products_;  // by their issues
  std::unordered_map<Moment, std::vector<ThreadId>, MomentHash> awaiting_issue_;
  std::map<std::pair<ObjectId, int64_t>, std::vector<ThreadId>> sleeping_;  // by the word of their barrier
  bool has_retried_chances_ = false;
  int64_t fuel_;
  size_t next_look_;
};

}  // namespace gpubmc
