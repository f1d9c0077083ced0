// What each thread does next. A *step* is an instruction that concerns other threads, or the thread's end. A thread is
// deterministic given the results of its steps, so its steps form a tree whose edges are those results. The part of the
// tree met lately is kept, so most executions run no instruction at all, and backtracking needs nothing of the
// interpreter. The tree is a cache of bounded size, not a record of executions.
#pragma once

#include "core/execution/execution.hpp"
#include "core/interpreter/interpreter.hpp"
#include "solver/dpor/locations.hpp"
#include "solver/dpor/setup.hpp"

namespace gpubmc::dpor {

enum class StepId : uint32_t {};

// The kinds of step and of event. Two steps make two events each: an update a Read and then a Write, and a barrier an
// Arrive and then a Depart. Allocate and Choose are not events of the memory model.
enum class Kind : uint8_t {
  Read,
  Write,
  Fence,
  Arrive,
  Depart,
  Spawn,
  Join,
  Issue,
  Await,
  ProxyFence,
  Allocate,
  Free,
  Choose,
  End
};

// Which limit ended a thread with Ending::Bound: Pass::bound, Pass::length or the depth of calls.
enum class Cut : uint8_t { Iterations, Length, Depth };

// What a step gives back to its thread, such as the value read.
struct StepResult {
  uint64_t bits = 0;
  bool guessed = false;
  bool succeeded = false;  // an update wrote
  bool operator==(const StepResult&) const = default;
};

// What a step, and its event, are to the model of asynchronous operations. All but `agent` are of accesses only.
struct Role {
  AgentKind agent = AgentKind::None;  // of its thread
  BarrierUse barrier_use : 3 = BarrierUse::None;
  bool by_any_lane : 1 = false;
  bool is_shared_step : 1 = false;       // see core/ir/phases.hpp
  bool needs_running_block : 1 = false;  // see core/execution/objects.hpp
  bool is_plain_of_agent : 1 = false;

  bool is_agent() const { return agent != AgentKind::None; }
};

struct Step {
  Kind kind = Kind::End;
  Ending ending = Ending::Running;
  Cut cut = Cut::Iterations;
  Scope scope = Scope::System;
  bool is_guessed = false;         // the value that it writes or passes on
  bool in_allocation = false;      // the object is allocated at run time, so a fault depends on the execution
  bool idle_by_chance = false;     // Spinning: see ThreadState::idle_by_chance
  bool waits_for_members = false;  // Spinning, Await: see ThreadState::waits_for_members
  Role role;
  ThreadId thread{};
  LocationId location = kNone<LocationId>;
  SiteId site = kNone<SiteId>;
  Place place;
  const Instruction* instruction = nullptr;
  const Terminator* stop = nullptr;
  Instance instance{};
  // The values of its operands, without the address of an access. Read them through the accessors below.
  std::array<uint64_t, 5> operands{};

  StepResult result;              // of the parent, which leads to this step
  StepId parent = kNone<StepId>;  // the first step of a thread has the Spawn
  StepId child = kNone<StepId>;
  StepId sibling = kNone<StepId>;
  uint32_t depth = 0;

  // Of a Store, and what an Update combines with the old value.
  uint64_t written() const { return operands[0]; }
  // Of a CompareExchange.
  uint64_t expected() const { return operands[0]; }
  uint64_t desired() const { return operands[1]; }
  // Of a Choose: its values are low, low + 1, ..., low + span.
  uint64_t low() const { return operands[0]; }
  uint64_t span() const { return operands[1]; }
  // Of a Spawn, an Issue or a Join.
  uint64_t handle() const { return operands[0]; }
  // Of an Await: how many groups it leaves. Of an Issue too: how often the queue has been committed.
  uint64_t pending() const { return operands[0]; }
  uint64_t commits() const { return operands[1]; }
  // Of an access to shared memory: the first thread of the block that it belongs to.
  ThreadId owner() const { return make_id<ThreadId>(operands[4]); }
  uint64_t allocated_bytes() const { return operands[0]; }
  uint64_t allocated_object() const { return operands[1]; }
  uint64_t freed_object() const { return operands[0]; }
  uint64_t freed_offset() const { return operands[1]; }
  // Of a Spinning end: how many reads its idle iteration makes.
  uint64_t idle_accesses() const { return operands[0]; }

  // Of a Test.
  bool passes_on(uint64_t word) const { return passes(role.barrier_use, word, operands[0]); }
  // One word for all that the test cannot tell apart, so that the tree does not branch at each arrival.
  uint64_t as_tested(uint64_t word) const {
    return phase_word::kTag.holding(is_live(word) ? 1 : 0) |
           phase_word::kPhase.holding(operands[0] + (passes_on(word) ? 1 : 0));
  }

  Moment moment() const { return {thread, instance}; }
  bool may_fail_spuriously() const { return instruction->op == Op::CompareExchange && instruction->access.weak; }
  Arrival arrival() const {
    return {instruction->participants,
            {operands[0], operands[1], operands[2]},
            instruction->exchange,
            instance,
            operands[3],
            operands[4],
            instruction->is_aligned};
  }
};

// An unknown with so few values that a pass can try them all.
constexpr bool is_narrow(uint64_t span) { return span < 64; }

class Steps {
 public:
  explicit Steps(const Setup& setup);

  const Step& operator[](StepId id) const { return steps_[index(id)]; }
  // The first step of a thread that `spawn` starts. For the main thread that is kNone.
  StepId first(StepId spawn, ThreadId thread);
  // The step that follows if this one has that result. Runs the interpreter unless it is cached.
  StepId after(StepId step, const StepResult& result) {
    const StepId known = known_after(step, result);
    return known != kNone<StepId> ? known : discover(step, result);
  }
  // The same if it is cached, else kNone.
  StepId known_after(StepId step, const StepResult& result) const {
    StepId next = (*this)[step].child;
    while (next != kNone<StepId> && (*this)[next].result != result) next = (*this)[next].sibling;
    return next;
  }
  const Grid& grid(StepId spawn) const { return spawns_.at(spawn).grid; }
  bool is_zeroed_shared(ObjectId object) const;
  Locations& locations() { return locations_; }
  const Locations& locations() const { return locations_; }

  // Where a guessed value first decided something, and whether a narrow unknown was guessed.
  std::optional<SiteId> first_guess() const { return first_guess_; }
  bool guessed_narrow() const { return guessed_narrow_; }
  const Reached& reached() const { return reached_; }

  bool is_full() const { return steps_.size() - free_.size() > capacity_; }
  // Forgets all steps but these, which must include their ancestors.
  void keep_only(const std::vector<StepId>& used);
  size_t bytes() const;

 private:
  struct SpawnedThreads {
    Grid grid;
    std::vector<Value> arguments;
    std::vector<StepId> firsts;
    // Of an agent: its issuer's grid, and the Issue with the commits of the queue that the agent follows.
    StepId launch = kNone<StepId>;
    SiteId site = kNone<SiteId>;
    uint32_t commits = 0;
  };
  // An interpreter that is paused at a step.
  struct Runner {
    Interpreter interpreter;
    StepId at;
    StepId spawn;
    bool is_following = false;  // an agent that has yet to wait for those that it follows, which is its first step
  };

  StepId discover(StepId step, const StepResult& result);
  Runner begin(StepId spawn, ThreadId thread) const;
  Runner& runner_at(StepId step);
  void resume(Runner& runner, const StepResult& result) const;
  Action run(Runner& runner, ThreadId thread);
  bool perform_locally(Runner& runner, ThreadId thread, const Action& action);
  ObjectId shared_object(ThreadId block, uint32_t slot);
  std::optional<ObjectInfo> shared_info(ObjectId object, const Runner& runner) const;
  void query_cluster(Runner& runner, ThreadId thread, Op op);
  StepId add(Runner& runner, Step step);
  void describe(Step& step, const Runner& runner, StepId id);
  void describe_access(Step& step, const Runner& runner);
  void describe_spawn(Step& step, const Runner& runner, StepId id);
  void bound(Step& step, const Interpreter& interpreter) const;

  const Setup* setup_;
  std::vector<Step> steps_;
  std::vector<StepId> free_;
  size_t capacity_;
  Locations locations_;
  std::unordered_map<StepId, SpawnedThreads> spawns_;
  std::unordered_map<ThreadId, Runner> runners_;                        // each at the newest step of its thread
  std::unordered_map<StepId, Runner> snapshots_;                        // where the tree has branched, to run on from
  std::unordered_map<ObjectId, std::pair<ThreadId, uint32_t>> shared_;  // block and slot
  std::optional<SiteId> first_guess_;
  bool guessed_narrow_ = false;
  Reached reached_ = Reached(setup_->code.instruction_count);
};

}  // namespace gpubmc::dpor
