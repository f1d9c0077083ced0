// Accesses during unrolling: which objects one can reach, whether it faults, and who decides what it reads.
//
// An access to uncontended bytes is *settled*: it is checked against shadow memory, reads or writes the object's
// symbolic store, and leaves no node. An access to contended bytes becomes a node, and the solver decides what it
// reads. A settled access that turns out to conflict with an earlier one makes its bytes contended for the next round.
#pragma once

#include "encoder/unroll/phase_resolver.hpp"

namespace gpubmc::encoder {

class AccessResolver {
 public:
  AccessResolver(UnrollContext& unrolling, ProgramBuilder& builder, Memory& memory, Threads& threads,
                 PhaseResolver& phases)
      : unrolling_(unrolling), builder_(builder), memory_(memory), threads_(threads), phases_(phases) {}

  // Each executes the state's current instruction.
  void allocate(SymbolicState& state, const Instruction& instruction);
  void shared(SymbolicState& state, const Instruction& instruction);
  void locate(SymbolicState& state, const Instruction& instruction);
  void access(SymbolicState& state, const Instruction& instruction);
  void free(SymbolicState& state);
  // What access() does in the commonest case, of a PlainAccess: its place is known and valid, the only path makes it
  // and it conflicts with nothing. False if the case is another.
  bool settle_concretely(SymbolicState& state);

  // The address of any object that this term can name is becoming an integer.
  void note_escape(Term object);

 private:
  struct Target {
    Term condition;
    Object* object = nullptr;
  };
  struct Outcome {
    Term old;                  // the value read, if it is needed
    Term succeeds = kTrue;     // whether it writes
    Term written;              // if it is needed
    bool is_answered = false;  // a Test that has its results
  };

  std::vector<Target> targets(SymbolicState& state, Term object);
  Term is_valid(const SymbolicState& state, const Object* object, Term offset, unsigned size);
  bool may_synchronise(const Instruction& access, Object& object);
  bool needs_old_value(const Instruction& access) const;
  Outcome outcome(SymbolicState& state, Term old, Term spurious);
  Outcome touch(SymbolicState& state, const Target& target, Term offset, unsigned size, Term spurious);
  Outcome touch_contended(SymbolicState& state, Object& object, const Extent& extent, Term guard, Term spurious);
  void check_shadow(SymbolicState& state, Object& object, const Extent& extent, bool is_certain);
  void suspect(ThreadId one, ThreadId other, bool is_plain);
  void contend_with_free(const Thread& thread, Object& object);
  bool check_clocked(SymbolicState& state, Object& object, const ShadowAccess& touch, bool is_certain);
  Outcome touch_barrier(SymbolicState& state, Object& object, const Extent& extent);
  bool needs_solver(SymbolicState& state, Object& object, Term guard);
  ObjectId shared_object(const Grid& grid, ThreadId block, uint32_t slot);
  CommutingKey commuting_key(const SymbolicState& state, const Extent& extent, bool synchronises);
  void mark_settled(SymbolicState& state, Term guard);

  UnrollContext& unrolling_;
  ProgramBuilder& builder_;
  Memory& memory_;
  Threads& threads_;
  PhaseResolver& phases_;
  Program& program_ = unrolling_.program;
  Terms& terms_ = unrolling_.terms;
  const Slice& slice_ = unrolling_.slice;
  // By the unit of the scope (one warp, block or device), the scope, the size and the class of update.
  std::map<std::tuple<Place, Scope, uint8_t, int>, CommutingKey> commuting_keys_;
  bool suspects_are_plain_ = false;
  // By instruction, the last object that it was seen to be allowed, and for which block.
  std::vector<std::pair<ObjectId, ThreadId>> allowed_{unrolling_.code.instruction_count,
                                                      {kNone<ObjectId>, kNone<ThreadId>}};
};

}  // namespace gpubmc::encoder
