// Runs Code on forms. A kernel runs once, for a thread and a block whose indices are coordinates. A host thread runs to
// its end as soon as it is started, which gives the right values as long as no two tasks race. Paths merge under
// guards.
//
// Nothing is decided here. Whatever could go wrong is recorded in the Summary, and the run goes on as if it had not.
#pragma once

#include <set>

#include "core/execution/registry.hpp"
#include "encoder/unroll/slice.hpp"
#include "solver/summary/algebra/substitution.hpp"
#include "solver/summary/run/memory.hpp"
#include "solver/summary/run/summary.hpp"
#include "solver/summary/run/task_order.hpp"

namespace gpubmc::summary {

// It also keeps what is drawn from a counter and stored in shared memory.
encoder::Slice slice_of(const Code& code, const Options& options);

class Executor {
 public:
  Executor(const Code& code, Context& context, Algebra& algebra, Decider& decider, Registry& registry,
           std::atomic<double>& work)
      : code_(code), context_(context), algebra_(algebra), decider_(decider), registry_(registry), work_(work) {}

  Summary run();

 private:
  friend class LoopSummariser;

  // Paths that have reached a block, or a return, and wait for the others.
  struct Waiting {
    Condition guard = kNever;
    std::vector<Form> values;  // of the block's carried registers, or the results
    Clock knows;
    std::optional<Clock> since;  // on the host, the times of all chains when they began to wait
  };
  struct Frame {
    const Function* function = nullptr;
    const encoder::Slice::FunctionSlice* slice = nullptr;
    std::vector<Form> registers;
    Instance context{};
    std::span<const Operand> results;  // of its call
    std::map<CodeBlockId, Waiting> waiting;
    Waiting returned;
  };
  // How a grid uses an object.
  struct Use {
    std::optional<Range> read;
    std::optional<Range> written;
    SiteId site{};
  };
  // What a launch of a kernel does, and what that rests on besides its operands.
  struct Effects {
    std::map<ObjectId, Use> uses;
    std::map<ObjectId, uint64_t> versions;          // of the objects whose contents it took from memory
    std::map<ObjectId, uint64_t> counter_versions;  // of those in which only its counters' first values matter
    double work = 0;
    Condition guard;
  };
  // What the draws from a counter are taken to return. The first run of a kernel shows how far they get.
  struct Guess {
    Range start;
    Int end = 0;
    bool is_first = true;
  };
  // A compare-exchange in a summarised loop of a kernel.
  struct Swap {
    const Instruction* instruction = nullptr;
    uint32_t loop = 0;
    Condition guard;
    Marks place = 0;  // of its address
    Form expected;
    Form found;
    Condition succeeds;
  };
  // A write by the host within a loop, or a run of them. Under the guard, it covers so many bytes from its start.
  struct Fill {
    ObjectId object{};
    std::optional<Elements> contents;
    Form start;
    Int bytes = 0;
    Condition guard = kNever;
  };
  // A host thread or a grid, while it runs.
  struct Task {
    ThreadId id{};
    Grid grid;
    Condition guard;
    unsigned attempts = 0;  // that were under way when it started
    bool is_guess = false;
    TaskOrder::Turn turn;
    std::optional<Clock> at_exits;
    // Of a grid.
    Launch* launch = nullptr;
    Effects effects;
    std::vector<Swap> exchanges;
    std::map<Counter, Guess> counters;
    std::set<ObjectId> without_counters;
    std::set<ObjectId> rewritten_in_loops;  // shared memory whose value from before a loop is not passed into it
    std::set<ObjectId> written;             // in this run or an earlier one
    // Objects of a thread or a block have one id in all of them, which a value may now hold.
    bool shows_own_address = false;
    bool shows_stack_address = false;
    ObjectId commits{};
    AgentKind agent = AgentKind::None;  // whose function is running
    std::optional<Form> group;
  };
  // Counts of what has been recorded.
  struct Mark {
    size_t accesses = 0;
    size_t barriers = 0;
    size_t waits = 0;
    size_t draws = 0;
    size_t fences = 0;
    size_t facts = 0;
    size_t uses = 0;
    size_t edges = 0;
    size_t doubts = 0;
    size_t leaps = 0;
    size_t fills = 0;
    size_t launches = 0;
    double work = 0;
  };
  // What an attempt to summarise a loop cannot stand for.
  struct NotRepeatable {
    bool is_task = false;
  };

  // Control flow, in executor.cpp.
  Waiting run_function(FunctionId id, std::span<const Form> arguments, Instance context,
                       std::span<const Operand> results = {});
  void run_region(Frame& frame, CodeBlockId begin, CodeBlockId end);
  void run_loop(Frame& frame, LoopId id, Waiting entering);
  Waiting run_iteration(Frame& frame, const Loop& loop, Waiting entering, Instance context);
  void run_blocks(Frame& frame, CodeBlockId id, Waiting entering);
  const Edge* terminate(Frame& frame, const Terminator& end);
  void stop(const Terminator& end, Condition condition, const Edge* edge = nullptr);
  void set_aside(Frame& frame, const Edge& edge, Condition guard);
  void merge(Waiting& into, Waiting path);
  void catch_up(Waiting& path) const;
  std::optional<Clock> now() const {
    return task_->launch == nullptr ? std::optional(order_.times_from(0)) : std::nullopt;
  }
  void perform(Frame& frame, const Instruction& instruction);
  void call(Frame& frame, const Instruction& instruction);
  Form value(const Frame& frame, const Operand& operand);
  std::vector<Form> passed(const Frame& frame, std::span<const Operand> operands, std::span<const Operand> receivers);
  bool needs_result(const Instruction& instruction) const {
    return task_->launch == nullptr || slice_.needs_result(instruction);
  }
  std::optional<uint64_t> constant(const Frame& frame, const Operand& operand);
  Form unknown(const Frame& frame, const Instruction& instruction);
  Form fresh(const Frame& frame, const Instruction& instruction, Range range, Marks depends_on = kCoordinates);
  void doubt(Condition condition, std::optional<FindingKind> kind, SiteId site, std::string what);
  void give_up(SiteId site, std::string what);
  std::vector<Doubt>& doubts() { return task_->launch != nullptr ? task_->launch->doubts : summary_.doubts; }
  std::vector<Leap>& leaps() { return task_->launch != nullptr ? task_->launch->leaps : summary_.leaps; }
  void require_unrolling() const;
  void require_tasks_allowed() const;
  bool has_gaps_since(const Mark& mark);
  Mark mark();
  void undo_to(const Mark& mark);

  // Memory, in executor_accesses.cpp.
  void allocate(Frame& frame, const Instruction& instruction);
  void access(Frame& frame, const Instruction& instruction);
  Form access_object(Frame& frame, const Instruction& instruction, ObjectId id);
  bool check_access(const Instruction& instruction, ObjectId id, Form offset);
  Form access_by_grid(Frame& frame, const Instruction& instruction, ObjectId id, Form offset, const Range& bytes);
  Form updated(const Frame& frame, const Instruction& instruction, Form old);
  void free(Frame& frame, const Instruction& instruction);
  void take_chain(Task& task, const Clock& knows, Condition guard);
  void use(Task& task, const Clock& knows, ObjectId id, const Range& bytes, bool writes, SiteId site);

  // Counters, in executor_reservations.cpp.
  std::optional<Form> draw(Frame& frame, const Instruction& update, ObjectId id, Form offset);
  std::optional<Int> end_of(const Counter& counter, const Guess& guess);
  bool follows_last_draw(const Access& write, const Counter& counter, Int end);
  bool revise_counters();
  bool revise_passed_values();
  std::optional<Form> passed_on(const Instruction& load, ObjectId id, Form offset);

  // Pipelines, in executor_pipelines.cpp.
  Handover* pipeline() const {
    return task_->launch != nullptr && task_->launch->pipeline ? &*task_->launch->pipeline : nullptr;
  }
  bool is_pipeline(const Grid& grid);
  bool leave_to_block(Frame& frame, const Instruction& access);
  void hand_over(const Instruction& access, ObjectId id, Form offset);
  void hand_over(const Edge& edge);

  // Threads, in executor_threads.cpp.
  Form position(const Instruction& instruction);
  Step step(const Instruction& instruction);

  Form handle_of(Clock ended);
  const Clock* clock_of(Form handle) const;
  Clock run_thread(ThreadId id, FunctionId function, std::span<const Form> arguments, Clock knows);
  void spawn(Frame& frame, const Instruction& instruction);
  void launch(Frame& frame, const Instruction& instruction);
  Effects run_grid(Launch& launch, std::span<const Form> arguments);
  void join_task(Frame& frame, const Instruction& instruction);

  // In executor_collectives.cpp.
  Substitution in_lane(Form lane);
  Substitution in_thread(Form rank);
  bool is_whole_warp();
  void meet_others(Frame& frame, const Instruction& instruction);
  std::optional<Form> lone_vote(const Frame& frame, const Instruction& count);
  void note_own_vote(const Frame& frame, const Instruction& ballot, Form votes);
  Form shuffled(Frame& frame, const Instruction& instruction, Form mask);
  void issue(Frame& frame, const Instruction& instruction);
  Form commits();
  void commit_or_await(Frame& frame, const Instruction& instruction);

  const Code& code_;
  Context& context_;
  Algebra& algebra_;
  Decider& decider_;
  Registry& registry_;
  std::atomic<double>& work_;  // for another thread to see
  // In a kernel, values that it leaves out are not computed. The host passes too many through memory for that.
  const encoder::Slice slice_ = slice_of(code_, context_.options);
  Words words_{algebra_, decider_};
  Memory memory_{code_, algebra_, words_};
  TaskOrder order_;
  Summary summary_;

  Condition& guard_ = words_.guard;
  Clock knows_;
  Task* task_ = nullptr;
  Nest nest_;
  double repeats_ = 1;     // how many executions the current instruction stands for
  unsigned attempts_ = 0;  // at the loops round it, that may yet be taken back
  unsigned attempts_without_tasks_ = 0;
  uint64_t needed_losses_ = 0;  // those of Memory::losses that the slice sees a use for
  std::vector<Fill> fills_;
  unsigned depth_ = 0;

  uint64_t steps_ = 0;
  uint32_t positions_ = 0;
  ObjectId last_object_ = make_id<ObjectId>(code_.objects.size() - 1);  // of the host's
  std::vector<Clock> ended_;                                            // by handle
  std::map<std::vector<Form>, Effects> known_launches_;
  std::set<LoopId> unrolled_before_;
  std::set<LoopId> attempted_;  // being summarised now
  std::set<LoopId> start_tasks_;
  std::map<LoopId, uint64_t> short_loops_;  // each with its iterations, when it was last unrolled for being short
};

}  // namespace gpubmc::summary
