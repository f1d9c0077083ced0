// What completing a barrier does: to the guards of the states that leave it, to the graph, and to the static order.
#pragma once

#include "encoder/unroll/agent_queues.hpp"
#include "encoder/unroll/exchange.hpp"

namespace gpubmc::encoder {

// States that wait for the same thing, and the threads that it takes.
struct BarrierMatch {
  std::vector<Thread*> participants;
  // A block's barrier completes only on the paths where all are at one instance of it. The others have just one.
  std::vector<BarrierInstance> instances;
  BarrierKey key;
  bool is_unconditional = false;  // see barrier_matcher.hpp
  bool is_retry = false;          // all its states were left over from earlier matches
};

class BarrierRelease {
 public:
  BarrierRelease(UnrollContext& unrolling, ProgramBuilder& builder, Threads& threads)
      : unrolling_(unrolling), builder_(builder), threads_(threads) {}

  // Takes the states out of the match and makes them runnable. Gives the last time before the barrier if it is part of
  // the static order, 0 if it is not, and nothing if it completes on no path.
  std::optional<Time> complete(BarrierMatch& match);
  // The same for one instance, whose states have one guard and need not be whole.
  void pass_together(BarrierMatch& match);

 private:
  bool excuses(const BarrierMatch& match) const;
  std::vector<Term> arrivals(const BarrierMatch& match, const BarrierInstance& instance);
  void release(const BarrierMatch& match, StatePtr state, Term completes, Term leaves, bool can_diverge);
  void link_unconditionally(const BarrierMatch& match, Term completes, Spaces spaces);
  void link_conditionally(const BarrierMatch& match, const std::vector<Term>& arrived, Term completes, Spaces spaces);
  void begin_interval(const BarrierMatch& match, Spaces spaces, Time now);
  void note_arrivals(const BarrierMatch& match, BarrierInstance& instance);
  void share_knowledge(const BarrierMatch& match, Spaces spaces);
  void share_clocks(const BarrierMatch& match, Spaces spaces, Time now);

  UnrollContext& unrolling_;
  ProgramBuilder& builder_;
  Threads& threads_;
  Program& program_ = unrolling_.program;
  Terms& terms_ = unrolling_.terms;
};

}  // namespace gpubmc::encoder
