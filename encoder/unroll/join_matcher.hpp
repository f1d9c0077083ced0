// Completes joins: a state that waits for a thread or a grid goes on under the condition that all of it has exited.
#pragma once

#include "encoder/unroll/program_builder.hpp"

namespace gpubmc::encoder {

class JoinMatcher {
 public:
  JoinMatcher(UnrollContext& unrolling, ProgramBuilder& builder, Threads& threads)
      : unrolling_(unrolling), builder_(builder), threads_(threads) {}

  // Completes at most one join, and says whether it made a state runnable. Conditional matching also joins threads that
  // have not finished, on those of their paths that have exited.
  bool match(Matching matching);

 private:
  bool join(StatePtr& state, Matching matching);
  void extend_static_order(Thread& joiner, const LaunchState& child);

  UnrollContext& unrolling_;
  ProgramBuilder& builder_;
  Threads& threads_;
  Terms& terms_ = unrolling_.terms;
};

}  // namespace gpubmc::encoder
