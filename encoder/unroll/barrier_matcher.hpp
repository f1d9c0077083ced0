// Matches barriers: which of the states that wait can leave together. BarrierRelease then completes the match.
//
// A match is *unconditional* if no state of any participant is anywhere else. Whoever is left waiting then waits for
// ever, and whatever follows the barrier implies that it completed. Otherwise it is *conditional*: the paths on which
// it does not complete stay parked, and may be matched again with paths that arrive later.
#pragma once

#include "encoder/unroll/barrier_release.hpp"

namespace gpubmc::encoder {

class BarrierMatcher {
 public:
  BarrierMatcher(UnrollContext& unrolling, ProgramBuilder& builder, Threads& threads)
      : unrolling_(unrolling), threads_(threads), release_(unrolling, builder, threads) {}

  // The state waits at its current Barrier or Join. It merges with one of its thread that waits at the same instance.
  static void park(StatePtr state);

  // Each completes at most one match, and says whether it made states runnable.
  bool match_in_block(ThreadBlock& block, Matching matching);  // barriers of the block, or of a warp
  bool match_by_count(Matching matching);
  // Completes a barrier that all its participants hold under one guard, as after a branch that they all take alike.
  // Their paths then merge again as if there had been no barrier, but it is no part of the static order.
  bool pass_together(ThreadBlock& block);

 private:
  // Of the last instance of a counted barrier.
  struct CountedInstance {
    std::set<ThreadId> members;
    LaunchId some_member{};
    Time released = 0;  // 0 unless the instance is part of the static order
  };

  bool try_match(std::vector<Thread*> participants, const SymbolicState& example, Matching matching);
  bool are_only_contenders(const std::vector<Thread*>& participants, const BarrierKey& key);
  void refuse_contention(const std::vector<Thread*>& participants, const BarrierKey& key);

  UnrollContext& unrolling_;
  Threads& threads_;
  BarrierRelease release_;
  std::map<BarrierKey, CountedInstance> counted_;
};

}  // namespace gpubmc::encoder
