// Agents during unrolling. Each runs to its end as it is issued: where nothing races with it, the moment at which it
// reads and writes makes no difference. This class gives it its place in the graph and in the clocked order, and
// remembers it for the waits that cover it.
#pragma once

#include "encoder/unroll/program_builder.hpp"

namespace gpubmc::encoder {

class AgentQueues {
 public:
  AgentQueues(UnrollContext& unrolling, ProgramBuilder& builder, Threads& threads)
      : unrolling_(unrolling), builder_(builder), threads_(threads) {}

  // The state is at an Issue. Between these two the caller runs the agent.
  // begin() gives the guard under which the agent runs.
  Term begin(SymbolicState& issuer, Thread& agent, const Grid& grid);
  void end(SymbolicState& issuer, Thread& agent);
  // The state is at an Await. False if it must be parked until another warp has issued its product.
  bool await(SymbolicState& state);
  // Records how the lanes of a warp arrive at the barrier before its agent.
  std::shared_ptr<const Arrivals> arrivals(std::span<Thread* const> lanes);

 private:
  // The product of another warp that goes with one's own.
  struct Mate {
    const IssuedAgents* product = nullptr;
    bool may_have_others = false;  // on paths that lack this one
  };

  void stamp(Thread& issuer, Thread& agent, const SymbolicState& state);
  Term follow(SymbolicState& issuer, Thread& agent, NodeId into);
  Term is_covered(const SymbolicState& state, const IssuedAgents& agents, Queue queue, Awaited awaited,
                  uint64_t pending);
  Mate product_of(const Thread& thread, uint32_t warp, const IssuedAgents& own, Term paths, SymbolicState* sleeper);
  void outlast(SymbolicState& state, const Mate& found, Term covered, NodeId departure);

  UnrollContext& unrolling_;
  ProgramBuilder& builder_;
  Threads& threads_;
  Terms& terms_ = unrolling_.terms;
  uint32_t unnamed_ = uint32_t{1} << 31;  // to barrier_intervals.hpp each agent is a block of its own
  size_t first_stop_ = 0;
};

}  // namespace gpubmc::encoder
