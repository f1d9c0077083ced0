// One run of a loop's body, at a symbolic counter, in place of all its iterations. The summary is guessed and then
// proved by induction, so a wrong guess costs only time.
//
// The guess has three parts. Each *slot*, a register or a cell of memory that the loop changes, either grows by a fixed
// step or is opaque, within a range and as a function of some coordinates. Some bytes may be overwritten with anything.
// And the loop goes round only while each *limit*, a form that falls with the counter, is at least 0. The body is run
// from that state under "the limits held in the iteration before". The guess stands if the body leads to the state of
// the next iteration, writes nothing else, and goes round only if the limits hold, which shows that the loop ends. A
// loop without limits needs another reason to end.
//
// If slots repeat after a few iterations, as the stages of a buffer do, the counter counts such periods.
#pragma once

#include "solver/summary/run/executor.hpp"

namespace gpubmc::summary {

class LoopSummariser {
 public:
  // All but the first leave everything as it was.
  enum class Result : uint8_t { Summarised, Short, AfterFirst, StartsTasks, NoLimit };

  LoopSummariser(Executor& executor, Executor::Frame& frame, LoopId id, const Executor::Waiting& entering,
                 Instance context, bool is_at_start, bool may_start_tasks);
  LoopSummariser(const LoopSummariser&) = delete;
  LoopSummariser& operator=(const LoopSummariser&) = delete;
  ~LoopSummariser();

  Result run();

 private:
  using Waiting = Executor::Waiting;

  // What a handle waits for.
  enum class Awaits : uint8_t { Nothing, AsAtStart, All };
  struct Slot {
    std::optional<Footprint> cell;  // else the register
    size_t carried = 0;
    unsigned width = 0;
    Form first;
    std::optional<Form> step;
    Range range;
    Marks depends_on = 0;
    unsigned widenings = 0;
    std::optional<Awaits> awaits;  // if it holds a handle
    bool was_known = false;        // so that unrolling would keep it
  };
  // start - step * counter
  struct Limit {
    Form start;
    Form step;
  };
  // A single iteration needs no summary. A doubtful one has a point beyond which it says nothing.
  enum class Quality : uint8_t { Single, NoLimit, MayGoOn, Doubtful, Lossy, Exact };

  Result search();
  void take_back();
  Waiting iterate(Waiting path, unsigned count);
  void forget_overwritten(uint64_t name);
  Waiting run_symbolic(Condition guard);
  bool find_limits();
  std::optional<Waiting> run_inductively();
  Quality attempt(bool has_limits);
  void conclude();

  // In loop_slots.cpp.
  Form read(const Slot& slot, const Waiting& path);
  Form value_of(const Slot& slot, Form counter);
  void add_slots(const std::vector<Footprint>& written);
  bool guess_steps(unsigned period);
  bool weaken(const Waiting& back);
  Range widened(Slot& slot, Range reach);
  unsigned find_period(bool& settles);
  void conclude_fills(Condition repeats);

  // In loop_limits.cpp.
  bool guess_limits(Condition repeats);
  Condition limits_hold(Form counter);
  void count_iterations();
  bool retries_exchange(const Waiting& back);
  bool exhausts_counter(const Waiting& back);
  void note_carried_values(const Waiting& back);
  bool has_rank(const Waiting& back);
  bool only_computes();

  // In loop_tasks.cpp.
  std::vector<Form> stand_in_for_tasks(Waiting& path);
  Clock awaited_by(const Slot& slot) const;
  bool weaken_tasks(const Waiting& back);

  Executor& executor_;
  Algebra& algebra_ = executor_.algebra_;
  Words& words_ = executor_.words_;
  Memory& memory_ = executor_.memory_;
  Executor::Frame& frame_;
  LoopId id_;
  const Loop& loop_ = executor_.code_[id_];
  const Waiting& entering_;
  Instance context_;
  bool is_at_start_;
  bool may_start_tasks_;
  uint64_t name_ = mix(static_cast<uint64_t>(context_), index(executor_.task_->id));

  // As they were at the start.
  std::map<CodeBlockId, Waiting> others_;
  Instance outer_context_ = frame_.context;
  Executor::Mark recorded_ = executor_.mark();
  Memory::Mark memory_mark_ = memory_.mark();
  size_t level_ = words_.coordinates.size();
  size_t nest_size_ = executor_.nest_.size();
  double repeats_ = executor_.repeats_;
  unsigned depth_ = executor_.depth_;
  bool was_guessing_ = words_.is_guessing;
  std::optional<TaskOrder> order_;

  unsigned period_ = 1;
  std::vector<Slot> slots_;
  std::map<ObjectId, std::vector<Range>> overwritten_;
  std::vector<Limit> limits_;
  std::optional<Marks> leaves_early_;  // what decides that, if anything but the limits does
  bool leaves_by_warps_ = false;       // and that it is the same for all lanes of a warp
  Form counter_;
  Form last_;  // the counter of the iteration that leaves
  Int most_ = 0;
  Condition repeats_when_;
  Marks decides_ = 0;  // that, besides the limits
  double work_of_iteration_ = 0;
  // Whether the first period goes round on only some paths, and whether data decides which.
  bool is_open_ = false;
  bool is_open_on_data_ = false;
  // Of the tasks of earlier iterations: the bytes by object and by whether they are written.
  std::map<std::pair<ObjectId, bool>, Range> uses_;
  bool thread_awaits_all_ = true;
  Clock earlier_tasks_;
  uint32_t first_chain_ = 0;  // of this iteration's
};

}  // namespace gpubmc::summary
