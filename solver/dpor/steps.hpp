// What each thread does next. A thread's behaviour is a function of the answers that it has had, so it forms a tree,
// and the part of that tree met lately is kept: most executions then run no instruction at all, and backtracking needs
// nothing of the interpreter. The tree is a cache of bounded size, not a record of executions.
#pragma once

#include "core/execution/execution.hpp"
#include "core/interpreter/interpreter.hpp"
#include "solver/dpor/locations.hpp"
#include "solver/dpor/setup.hpp"

namespace gpubmc::dpor {

enum class StepId : uint32_t {};

// As core's kinds of event. A step that reads may go on to write, and one that arrives goes on to depart.
enum class Kind : uint8_t { Read, Write, Fence, Arrive, Depart, Spawn, Join, Allocate, Free, Choose, End };

// Why a thread ended with Ending::Bound.
enum class Cut : uint8_t { Iterations, Length, Depth };

struct Answer {
  uint64_t bits = 0;
  bool guessed = false;
  bool succeeded = false;
  bool operator==(const Answer&) const = default;
};

struct Step {
  Kind kind = Kind::End;
  Ending ending = Ending::Running;
  Cut cut = Cut::Iterations;
  Scope scope = Scope::System;
  bool is_guessed = false;      // the value that it writes or passes on
  bool in_allocation = false;   // whether the access faults depends on the execution
  bool idle_by_chance = false;  // Spinning
  ThreadId thread{};
  LocationId location = kNone<LocationId>;
  SiteId site = kNone<SiteId>;
  Place place;
  const Instruction* instruction = nullptr;
  const Terminator* stop = nullptr;
  Instance instance{};
  // An access has those after its address, an Allocate its size and object, a Spawn its handle, and a Spinning end the
  // number of accesses in its idle iteration.
  std::array<uint64_t, 5> operands{};

  Answer answer;                  // to the parent
  StepId parent = kNone<StepId>;  // the first step of a thread has the Spawn
  StepId child = kNone<StepId>;
  StepId sibling = kNone<StepId>;
  uint32_t depth = 0;

  Moment moment() const { return {thread, instance}; }
  bool may_fail_spuriously() const { return instruction->op == Op::CompareExchange && instruction->access.weak; }
  Arrival arrival() const {
    return {instruction->participants,
            {operands[0], operands[1], operands[2]},
            instruction->exchange,
            instance,
            operands[3],
            operands[4]};
  }
};

// An unknown with so few values that a pass can try them all.
constexpr bool is_narrow(uint64_t span) { return span < 64; }

class Steps {
 public:
  explicit Steps(const Setup& setup);

  const Step& operator[](StepId id) const { return steps_[index(id)]; }
  // Thread 0 has the spawn kNone.
  StepId first(StepId spawn, ThreadId thread);
  StepId after(StepId step, const Answer& answer) {
    const StepId known = known_after(step, answer);
    return known != kNone<StepId> ? known : discover(step, answer);
  }
  // The same if it is at hand, else kNone.
  StepId known_after(StepId step, const Answer& answer) const {
    StepId next = (*this)[step].child;
    while (next != kNone<StepId> && (*this)[next].answer != answer) next = (*this)[next].sibling;
    return next;
  }
  const Grid& grid(StepId spawn) const { return launches_.at(spawn).grid; }
  bool is_zeroed_shared(ObjectId object) const;
  Locations& locations() { return locations_; }
  const Locations& locations() const { return locations_; }

  // Where a guessed value first decided something, and whether a narrow unknown was guessed.
  std::optional<SiteId> first_guess() const { return first_guess_; }
  bool guessed_narrow() const { return guessed_narrow_; }

  bool is_full() const { return steps_.size() - free_.size() > capacity_; }
  // Forgets all steps but these, which must include their ancestors.
  void keep_only(const std::vector<StepId>& used);
  size_t bytes() const;

 private:
  struct Launch {
    Grid grid;
    std::vector<Value> arguments;
    std::vector<StepId> firsts;
  };
  struct Runner {
    Interpreter interpreter;
    StepId at;
    StepId spawn;
  };

  StepId discover(StepId step, const Answer& answer);
  Runner begin(StepId spawn, ThreadId thread) const;
  Runner& runner_at(StepId step);
  void resume(Runner& runner, const Answer& answer) const;
  Action run(Runner& runner, ThreadId thread);
  bool answer_locally(Runner& runner, ThreadId thread, const Action& action);
  StepId add(Runner& runner, Step step);
  void describe(Step& step, const Runner& runner, StepId id);
  void describe_access(Step& step, const Runner& runner);
  void describe_spawn(Step& step, const Interpreter& interpreter, StepId id);
  void bound(Step& step, const Interpreter& interpreter) const;

  const Setup* setup_;
  std::vector<Step> steps_;
  std::vector<StepId> free_;
  size_t capacity_;
  Locations locations_;
  std::unordered_map<StepId, Launch> launches_;
  std::unordered_map<ThreadId, Runner> runners_;                        // each at the newest step of its thread
  std::unordered_map<StepId, Runner> snapshots_;                        // where the tree has branched
  std::unordered_map<ObjectId, std::pair<ThreadId, uint32_t>> shared_;  // block and slot
  std::optional<SiteId> first_guess_;
  bool guessed_narrow_ = false;
};

}  // namespace gpubmc::dpor
