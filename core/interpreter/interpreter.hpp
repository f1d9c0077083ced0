// Runs one thread of Code on concrete values. It owns no memory and sees no other thread: at each instruction that
// needs either it stops with an Action, and its caller answers. Copying it takes a snapshot.
#pragma once

#include "core/execution/context.hpp"
#include "core/execution/objects.hpp"
#include "core/interpreter/dependencies.hpp"

namespace gpubmc {

struct Value {
  uint64_t bits = 0;
  bool guessed = false;  // it derives from an unknown for which the caller picked one value of many
  Origin origin{};       // only in a thread that was given track()
};

struct Action {
  enum class Kind : uint8_t {
    Instruction,  // any but the pure ones, Position, Call, SetScope, SetBlock, SetDevice and Commit; answer with
                  // resume()
    Idle,         // a loop spins; run() goes on with its next iteration
    Stop,         // `stop` has no edges, and is no return from a call; the thread is over
    BadCall,      // through a pointer to no function; the thread is over
    Bound,        // it reached the point given to stop_at(), or calls nest beyond kMaxCallDepth; the thread is over
    Iteration,    // one starts, in a thread that was given report_iterations(); run() goes on with it
    OutOfFuel,    // run() goes on when there is more
  };
  Kind kind = Kind::Stop;
  const Instruction* instruction = nullptr;
  const Terminator* stop = nullptr;
  Instance instance{};
  SiteId site = kNone<SiteId>;
  uint64_t idle_accesses = 0;   // Idle: how many accesses the iteration made
  bool idle_by_chance = false;  // Idle: it drew an unknown or failed a compare-exchange spuriously, so it is not stuck
  bool waits_for_members = false;  // Idle: its last access tested a builtin barrier
};

class Interpreter {
 public:
  Interpreter(const Code& code, const Grid& grid, ThreadId thread, std::span<const Value> arguments);

  // Ends the thread at one instance of a call, of a branch or of the start of an iteration; see Witness::bounds.
  void stop_at(Instance bound) { bound_ = bound; }
  void report_iterations() { reports_iterations_ = true; }
  // From here on each value carries its Origin. `control` is that of the thread's being started.
  void track(Dependencies& dependencies, Origin control) {
    dependencies_ = &dependencies;
    control_ = control;
  }
  // What all that the thread does from now on depends on.
  Origin control() const { return control_; }
  void depend_on(Origin origin) { control_ = joined(control_, origin); }
  void write(const Operand& reg, Value value);
  // Runs to the next action. Each instruction and edge takes one unit of `fuel`.
  Action run(int64_t& fuel);
  // An operand of the instruction that run() stopped at.
  Value operand(size_t position) const;
  Value read(const Operand& operand) const;
  // The grid that the current Spawn, Launch or Issue asks for, less its `first`, and the arguments of its threads.
  Grid requested_grid(const std::optional<Selection>& selection = std::nullopt) const;
  std::vector<Value> arguments() const;
  // Completes that instruction. `result` is its first result if it has one; for an Update or CompareExchange that is
  // the value read, and `succeeded` says whether the latter wrote. For a Test it is the word read.
  void resume(Value result = {}, bool succeeded = false);

  Place place() const { return place_; }
  Scope scope_of(const Instruction& instruction) const {
    return instruction.access.scope == Scope::Ambient ? ambient_ : instruction.access.scope;
  }
  uint32_t commits(Queue queue) const { return commits_[static_cast<size_t>(queue)]; }
  bool in_call() const { return frames_.size() > 1; }
  // The sites of the calls under way, innermost first.
  std::vector<SiteId> call_sites() const;
  // The loops under way, outermost first, each with how many of its iterations have ended without being idle.
  size_t loop_depth() const { return loops_.size(); }
  std::pair<LoopId, uint32_t> loop_at(size_t depth) const { return {loops_[depth].loop, loops_[depth].repeats}; }
  // Where a guessed value first decided a branch, an address, a barrier or a launch.
  std::optional<SiteId> first_guess() const { return first_guess_; }

 private:
  struct Frame {
    const Function* function = nullptr;
    CodeBlockId block{};
    uint32_t next = 0;
    size_t registers = 0;  // where they start in registers_
    size_t loops = 0;      // how many of loops_ are the callers'
    Instance context{};
  };
  // Running counts. An iteration is idle only if `effects` is the same at its end as at its start.
  struct Progress {
    uint64_t effects = 0;
    uint64_t accesses = 0;
    uint64_t chances = 0;          // unknowns drawn and spurious failures
    uint64_t guessed_updates = 0;  // whether these have an effect rests on a guess
  };
  struct Iteration {
    LoopId loop{};
    Instance context{};
    Progress before;
    Scope ambient{};
    bool last_was_idle = false;
    uint32_t repeats = 0;
    std::vector<Value> state;
  };

  const Instruction& current() const;
  Instance context() const;
  Origin joined(Origin a, Origin b) { return dependencies_ == nullptr ? Origin{} : dependencies_->join(a, b); }
  void decide(Value value, SiteId site);
  void compute(const Instruction& instruction);
  bool run_locally(const Instruction& instruction);
  std::optional<Action> branch(const Terminator& end);
  void enter(const Function& function, std::span<const Value> arguments, Instance context);
  std::optional<Action> call(const Instruction& instruction);
  void leave(const Terminator& end);
  std::optional<Action> follow(const Edge& edge);
  void begin(Iteration& iteration);
  std::optional<Action> repeat(Iteration& iteration);

  const Code* code_;
  Grid grid_;
  ThreadId thread_;
  Place place_;
  Scope ambient_ = Scope::System;
  bool last_tested_builtin_ = false;
  bool reports_iterations_ = false;
  std::array<uint32_t, kQueues + 1> commits_{};
  std::vector<Frame> frames_;
  std::vector<Value> registers_;
  std::vector<Iteration> loops_;
  std::vector<Value> scratch_;
  Progress progress_;
  std::optional<SiteId> first_guess_;
  std::optional<Instance> bound_;
  Dependencies* dependencies_ = nullptr;
  Origin control_{};
};

}  // namespace gpubmc
