// The reduction `pipelines`: split barriers are resolved while unrolling, in one schedule, and leave no nodes. A wait
// gets only the edges from the updates of one phase. That schedule stands for all if, for each phase k:
//
//   1. Each update follows all of phase k-1's in `xb`, so it cannot land early.
//   2. Each expectation or increment is, or precedes in `xb`, a thread's arrival in k, so k cannot end early.
//   3. Each wait for k happens after something that saw k-1 complete, so no older phase satisfies it. This holds by
//      construction: a wait is taken to be for the first phase that would satisfy it, given what its thread has seen.
//   4. If k+1 completes, each wait for k precedes one of its updates in `xb`, so k cannot be missed.
//
// By induction over the phases every execution then pairs updates and waits alike. The argument extends Weft's for
// named barriers (Sharma, Bauer and Aiken, PLDI 2015). Each step must also have a known address and operand, and lie on
// the only path that is left of its thread. Where anything fails, UnrollContext::decline leaves all barriers to the
// solver.
#pragma once

#include "core/ir/scope_summary.hpp"
#include "encoder/unroll/memory.hpp"
#include "encoder/unroll/program_builder.hpp"

namespace gpubmc::encoder {

class PhaseResolver {
 public:
  PhaseResolver(UnrollContext& unrolling, ProgramBuilder& builder, Threads& threads)
      : unrolling_(unrolling), builder_(builder), threads_(threads) {}

  // Whether a peek that passes is all that keeps paths of the state from its current instruction, a wait.
  bool is_skipped_by_peek(const SymbolicState& state) const;
  // These take the current instruction, which has been checked against shadow memory, and the word that it finds.
  void step(SymbolicState& state, Object& object, int64_t offset, uint64_t word);
  // Sets its results, and WaitRecord::is_asleep if the state must be parked until the phase completes.
  void test(SymbolicState& state, Object& object, int64_t offset, uint64_t word);
  // Any other write to an object that has barriers, or an Init.
  void overwrite(const SymbolicState& state, Object& object, const ByteRange& range);
  // Once no thread can reach the object any more.
  void discard(ObjectId object);
  // At the end of the round.
  void conclude();

 private:
  // The releases that one scope of one place can acquire.
  struct Releases {
    Knowledge knowledge;
    std::vector<Frontier> frontiers;  // of those since the hub
    NodeId hub = kNone<NodeId>;
  };
  using ReleasesByUnit = std::map<std::pair<Scope, Place>, Releases>;
  struct Phase {
    std::vector<Stamp> updates;
    std::vector<Stamp> before_arrival;  // these must precede a thread's arrival
    std::vector<Stamp> waits;           // for the phase before
    std::vector<Term> optional;         // the guards of updates, other than arrivals, that an exit may skip
    Knowledge arrivals;                 // of threads; only `xb`
    Term arrives = kTrue;
    Term completes = kTrue;
    bool may_lack_updates = false;  // without any thread being cut
    int64_t expected_bytes = 0;
  };
  struct Barrier {
    uint64_t word = 0;
    uint32_t completed = 0;
    Component seen = 0;    // its time is how many phases have been seen to complete
    Component tested = 0;  // and how many by a test
    SiteId site = kNone<SiteId>;
    ScopeSummary scopes;
    Phase current;
    Phase previous;
    Term late_drops = kTrue;  // the guards of drops that only the next phase needs
    Releases executed;        // all updates, in `xb`
    ReleasesByUnit releases;
    Releases executed_before;  // these two as of the last completion
    ReleasesByUnit released;
    std::vector<SymbolicState*> sleepers;
  };

  Barrier* barrier_at(const SymbolicState& state, Object& object, int64_t offset, uint64_t word);
  bool has_seen_completion(const Barrier& barrier, const Standing& standing, const VectorClock& clock) const;
  void note_scope(Barrier& barrier, const SymbolicState& state, const Object& object);
  void release(Barrier& barrier, SymbolicState& state, const Object& object);
  void complete(Barrier& barrier, const SymbolicState& state);
  void close(Releases& releases);
  void pass(Barrier& barrier, SymbolicState& state);
  void retire(const Barrier& barrier);
  void decline(const SymbolicState& state, std::string_view why);

  UnrollContext& unrolling_;
  ProgramBuilder& builder_;
  Threads& threads_;
  Terms& terms_ = unrolling_.terms;
  std::map<std::pair<ObjectId, int64_t>, Barrier> barriers_;
};

}  // namespace gpubmc::encoder
