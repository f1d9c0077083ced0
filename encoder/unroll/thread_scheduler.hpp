// One round of unrolling. Threads are specialised to their ids and run from barrier to barrier, a block at a time. A
// thread never waits for another's value here, since a spin loop is a Stop: it waits only at barriers and joins.
//
// This class decides who runs next and executes the instructions that concern one thread. Accesses go to the
// AccessResolver, barriers to the BarrierMatcher, joins to the JoinMatcher and agents to the AgentQueues. Only under
// the reduction `pipelines` does a thread also wait at a split barrier; see phase_resolver.hpp.
#pragma once

#include "encoder/unroll/access_resolver.hpp"
#include "encoder/unroll/barrier_matcher.hpp"
#include "encoder/unroll/join_matcher.hpp"

namespace gpubmc::encoder {

class ThreadScheduler {
 public:
  explicit ThreadScheduler(UnrollContext& unrolling) : unrolling_(unrolling) {}

  // Says whether UnrollContext::program is complete. If not, the round has added to the refinements.
  bool run();

 private:
  bool make_runnable();
  bool let_paths_run_ahead(ThreadBlock& block);
  Term gets_through() const;
  void add_launch(LaunchState launch);
  bool begin_block();
  void run_until_blocked();
  void finish_block(ThreadBlock& block);
  void abandon_waiting_states();

  void run_state(StatePtr state);
  void note_visit(const SymbolicState& state, const Instruction& instruction);
  bool perform(SymbolicState& state, const Instruction& instruction);
  bool split_on_steering(SymbolicState& state);
  bool split_on_scope(SymbolicState& state);
  void choose(SymbolicState& state, const Instruction& unknown);
  void leave_unspecified(SymbolicState& state, const Instruction& instruction);
  void call(SymbolicState& state, const Instruction& instruction);
  bool move_thread(SymbolicState& state, const Instruction& instruction);
  void start(SymbolicState& state, const Instruction& instruction);
  // thread_scheduler_agents.cpp
  void enter_order(ThreadBlock& block);
  void leave_order(ThreadBlock& block);
  void note_exits(Thread& thread);
  bool must_go_alone(const SymbolicState& state) const;
  void go_alone(SymbolicState& state);
  void issue(SymbolicState& state, const Instruction& instruction);
  void proxy_fence(SymbolicState& state, const Instruction& instruction);
  void discard_shared(ThreadBlock& block);

  UnrollContext& unrolling_;
  const Code& code_ = unrolling_.code;
  Terms& terms_ = unrolling_.terms;
  Threads threads_;
  ProgramBuilder builder_{unrolling_};
  Memory memory_{unrolling_};
  PhaseResolver phases_{unrolling_, builder_, threads_};
  AgentQueues agents_{unrolling_, builder_, threads_};
  AccessResolver accesses_{unrolling_, builder_, memory_, threads_, phases_};
  BarrierMatcher barriers_{unrolling_, builder_, threads_};
  JoinMatcher joins_{unrolling_, builder_, threads_};
  size_t next_launch_ = 0;                // the first with blocks that have not begun
  std::map<ThreadId, Term> noted_exits_;  // the paths whose exits have nodes
};

}  // namespace gpubmc::encoder
