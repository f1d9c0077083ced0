// Symbolic execution with merging: one state follows many paths of one thread at once. Basic blocks are taken in order,
// paths that reach the same one merge under a guard, and a loop goes round when all its paths have reached its end.
//
// A thread starts as one state. It splits only where its paths cannot be treated together, as when some wait at a
// barrier and others do not. The guards of a thread's states exclude each other.
#pragma once

#include "encoder/unroll/unroll_context.hpp"

namespace gpubmc::encoder {

// What the states of one thread share.
struct ThreadData {
  ThreadId id{};
  ThreadId block{};         // its first thread
  Term exited = kFalse;     // the paths on which it has exited so far
  uint32_t exit_paths = 0;  // how often `exited` has grown
  int64_t steps_left = 0;
  uint32_t live_states = 1;
  uint32_t iterations = 0;
  bool last_tested_builtin = false;  // its last access was such a test
};

// Equal for the states of a barrier's participants that wait for the same thing. For a block's barrier they must also
// have the same meeting point, which the key leaves out. The last part of an aligned warp barrier's name is its
// instance.
struct BarrierKey {
  Participants participants = Participants::Block;
  Exchange exchange = Exchange::None;  // of a warp's barrier: a shuffle does not match a vote
  std::array<uint64_t, 3> name{};
  auto operator<=>(const BarrierKey&) const = default;
};

// How the lanes of a warp came to the barrier before its agent.
struct Arrivals {
  std::vector<NodeId> nodes;
  std::vector<Lane> lanes;
  Knowledge knows;  // all that any of them does
};

// What the matching of barriers and joins remembers about a state, so that retrying ends.
struct WaitRecord {
  // By barrier, how many instances it has passed since all states of its thread last passed one together.
  std::map<BarrierKey, uint32_t> passed;
  bool is_left_over = false;  // it was part of a match of the barrier that it waits at, on paths that did not complete
  uint64_t exits_seen = 0;    // ThreadBlock::exit_paths() at that match
  uint8_t retries = 0;        // how often it was matched again because a block-mate had exited on a further path
  Term join_tried_with;       // the condition under which the thread that it waits for had exited, at the last try
  bool is_asleep = false;     // parked at a Test or an Await, until Threads::wake
  std::shared_ptr<const Arrivals> arrivals;
};

class SymbolicState {
 public:
  SymbolicState(UnrollContext& unrolling, ThreadData& thread_data, FunctionId function, std::span<const Term> arguments,
                Term guard);

  // Runs pure instructions and control flow up to an instruction of another kind. Null when every path has ended.
  const Instruction* next();
  const CompactInstruction& compact() const { return frames_.back().body->body[frames_.back().next]; }
  const Instruction& current() const { return *compact().whole; }
  // By an index of compact(). It is not simplified, and a constant may lack its width.
  const Term& held(uint32_t place) const { return frames_.back().registers[place]; }
  void advance() { ++frames_.back().next; }
  // The current instruction is a Call of this function.
  void call(FunctionId function);

  Term value(const Operand& operand) const {
    if (!operand.is_register) return {operand.bits, TermId{}, operand.width};
    const Term held = frames_.back().registers[operand.bits];
    return held.is_constant() ? Term{held.addend, TermId{}, operand.width} : unrolling_->terms.under(guard_, held);
  }
  void set(const Operand& reg, Term value) { frames_.back().registers[reg.bits] = value; }

  ThreadData& thread_data() const { return *thread_; }
  Term guard() const { return guard_; }
  Instance instance() const { return instance_of(context(), current().id); }
  // The instance; but at a block's barrier that is not aligned, a value that is the same for all who can meet there.
  Instance meeting_point() const;
  // Whether the current path is all that is left of the state: no other waits to be merged with it.
  bool is_whole() const;

  // Those of its paths that have not stopped.
  Term all_paths() const { return frames_.front().whole; }

  // The current path goes on only under the condition; what it does otherwise is for the caller to record.
  void restrict(Term condition);
  // Replaces the guard of a whole state by one that implies it.
  void strengthen(Term guard);
  // Ends the current path where the condition holds. The result is valid until the next stop, and null if it
  // cannot hold.
  Stop* stop(Term condition, Ending ending, SiteId site);
  // Ends it there as Unsupported, at the current instruction.
  void refuse(Term condition, std::string_view what);
  // A new state of the current path under the condition. This one is unchanged.
  std::unique_ptr<SymbolicState> fork(Term condition) const;
  // Both are whole and at the same instance.
  void merge(const SymbolicState& other);

  // Under this guard, the loops under way did something that an idle iteration does not.
  void note_effect(Term guard);
  // Under this guard, they drew an unknown or failed a compare-exchange spuriously, so repeating may go differently.
  void note_chance(Term guard);

  Term ambient_scope = Term::constant(static_cast<uint64_t>(Scope::System), 8);
  std::array<Term, kQueues> commits;  // if Code::is_asynchronous
  Place place;
  WaitRecord wait;

 private:
  // Paths that have reached a block, the end of an iteration or a return, and wait for the others.
  struct Waiting {
    CodeBlockId block{};
    Term guard = kFalse;
    unsigned paths = 0;
    std::vector<Term> values;  // of the carried registers, or the results; then the commits and the ambient scope
  };
  struct Iteration {
    LoopId loop{};
    Instance context{};
    Waiting back;
    uint64_t counted = 0;  // against the bound
    uint64_t excused = 0;  // not counted, because a concrete exit test limits the loop too
    bool took_exit = false;
    bool passed_concrete_test = false;
    // For loops that can idle.
    std::vector<Term> state;
    Term effect = kFalse;
    Term chance = kFalse;
    Term last_was_idle = kFalse;
    NodeId first_node{};
  };
  struct Frame {
    FunctionId id{};
    const Function* function = nullptr;
    const Slice::FunctionSlice* slice = nullptr;
    const CompactFunction* compact = nullptr;
    std::vector<Term> registers;
    Instance context{};
    Term entry_guard;
    uint64_t symbolic_depth = 0;  // of recursion
    Term whole;                   // all paths of this call that have not stopped
    CodeBlockId block{};
    const CompactBlock* body = nullptr;
    uint32_t next = 0;
    std::vector<Waiting> waiting;  // by block, descending
    std::vector<Iteration> loops;
    Waiting returned;

    bool is_whole() const;
  };

  Instance context() const {
    return frames_.back().loops.empty() ? frames_.back().context : frames_.back().loops.back().context;
  }
  void compute(const Instruction& instruction);
  bool pass_concretely(Frame& frame);
  void push_frame(FunctionId function, std::span<const Term> arguments, Instance context);
  void terminate(const Terminator& end);
  void fail(Term condition, const Terminator& end);
  void branch(const Terminator& end);
  void take(const Edge& edge);
  void apply_moves(const Edge& edge);
  bool is_next(CodeBlockId target) const;
  void set_aside(const Edge& edge);
  void gather(Waiting& waiting, Term guard);
  void take_thread_values(std::vector<Term>& values);
  void restore(Waiting waiting);
  bool pick_up();
  void leave();
  void go_to(CodeBlockId block);
  void spend_steps(SiteId site, Instance instance);
  void note_exit_test(CodeBlockId target, bool is_taken);
  bool cut_at_exit_test(Term condition, CodeBlockId target, CodeBlockId other);
  bool iteration_is_free(const Iteration& iteration) const;
  void begin(Iteration& iteration);
  void repeat();
  static constexpr uint32_t kIterationsPerPoll = 1024;
  void stop_if_idle(Iteration& iteration);
  void stop_at_bound(Term condition, BoundId bound, SiteId site, Instance instance);

  UnrollContext* unrolling_;
  ThreadData* thread_;
  std::vector<Frame> frames_;
  Term guard_;
  std::vector<Term> scratch_;
};

}  // namespace gpubmc::encoder
