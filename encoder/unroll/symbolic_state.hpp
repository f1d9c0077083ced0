// A strand follows many paths of one thread at once. Blocks are taken in order, paths that reach the same block merge
// under a guard, and a loop goes round when all its paths have reached its end. A thread starts as one strand, and
// splits only where some of its paths wait at a barrier and others do not; the guards of its strands exclude each
// other.
#pragma once

#include "encoder/unroll/slice.hpp"

namespace gpubmc::encoder {

// What all strands of a round share.
struct Setting {
  const Code& code;
  const Budget& budget;
  const Slice& slice;
  const Bounds& bounds;
  Program& program;
  Terms& terms;
};

// What the strands of one thread share.
struct Trail {
  ThreadId id{};
  ThreadId block{};
  Term exited = kFalse;
  int64_t steps_left = 0;
  uint32_t strands = 1;
  uint32_t iterations = 0;
};

class Strand {
 public:
  Strand(const Setting& setting, Trail& trail, FunctionId function, std::span<const Term> arguments, Term guard);

  // Runs pure instructions and control flow up to an instruction of another kind. Null when every path has ended.
  const Instruction* next();
  const Instruction& current() const { return *(*frames_.back().body)[frames_.back().next]; }
  void advance() { ++frames_.back().next; }
  // The current instruction is a Call of this function.
  void call(FunctionId function);

  Term value(const Operand& operand) const {
    if (!operand.is_register) return {operand.bits, TermId{}, operand.width};
    const Term held = frames_.back().registers[operand.bits];
    return held.is_constant() ? Term{held.addend, TermId{}, operand.width} : setting_->terms.under(guard_, held);
  }
  void set(const Operand& reg, Term value) { frames_.back().registers[reg.bits] = value; }

  Trail& trail() const { return *trail_; }
  Term guard() const { return guard_; }
  Instance instance() const { return instance_of(context(), current().id); }
  // Whether the current path is all that is left of the strand.
  bool is_whole() const;

  // The current path goes on only under the condition; what it does otherwise is for the caller to record.
  void restrict(Term condition);
  // For a whole strand: a guard known to imply the present one.
  void strengthen(Term guard);
  // Ends the current path where the condition holds. The result is valid until the next stop, and null if it cannot
  // hold.
  Stop* stop(Term condition, Ending ending, SiteId site);
  // A new strand of the current path under the condition. This one is unchanged.
  std::unique_ptr<Strand> fork(Term condition) const;
  // Both are whole and at the same instance.
  void merge(const Strand& other);

  // Under this guard, the loops under way did something that an idle iteration does not.
  void note_effect(Term guard);
  void note_chance(Term guard);

  Term ambient_scope = Term::constant(static_cast<uint64_t>(Scope::System), 8);
  Place place;
  // By barrier, how many it has passed since all of its thread last passed one together.
  std::map<uint64_t, uint32_t> passed;
  bool has_been_tried = false;  // it was offered to the barrier that it waits at, and was left over
  uint8_t retries = 0;          // how often it was offered again because a block-mate had exited on a further path
  Term last_offer;              // what the join that it waits at was last tried with

 private:
  // Paths that have reached a block, the end of an iteration or a return, and wait for the others.
  struct Waiting {
    CodeBlockId block{};
    Term guard = kFalse;
    unsigned paths = 0;
    std::vector<Term> values;  // of the carried registers, or the results; then the ambient scope
  };
  struct Iteration {
    LoopId loop{};
    Instance context{};
    Waiting back;
    uint64_t counted = 0;  // against the bound
    uint64_t excused = 0;  // by a concrete exit test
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
    std::vector<Term> registers;
    Instance context{};
    Term entry_guard;
    uint64_t symbolic_depth = 0;  // of recursion
    Term whole;                   // all paths of this call that have not stopped
    CodeBlockId block{};
    const std::vector<const Instruction*>* body = nullptr;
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
  void push_frame(FunctionId function, std::span<const Term> arguments, Instance context);
  void terminate(const Terminator& end);
  void fail(Term condition, const Terminator& end);
  void branch(const Terminator& end);
  void take(const Edge& edge);
  void apply_moves(const Edge& edge);
  bool is_next(CodeBlockId target) const;
  void set_aside(const Edge& edge);
  void gather(Waiting& waiting, Term guard);
  void restore(Waiting waiting);
  bool pick_up();
  void leave();
  void go_to(CodeBlockId block);
  void spend_steps(SiteId site);
  void note_exit_test(CodeBlockId target, bool is_taken);
  bool cut_at_exit_test(Term condition, CodeBlockId target, CodeBlockId other);
  bool iteration_is_free(const Iteration& iteration) const;
  void begin(Iteration& iteration);
  void repeat();
  void stop_if_idle(Iteration& iteration);
  void stop_at_bound(Term condition, BoundId bound, SiteId site);

  const Setting* setting_;
  Trail* trail_;
  std::vector<Frame> frames_;
  Term guard_;
  std::vector<Term> scratch_;
};

}  // namespace gpubmc::encoder
