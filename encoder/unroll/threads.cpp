#include "encoder/unroll/threads.hpp"

namespace gpubmc::encoder {

uint64_t ThreadBlock::exit_paths() const {
  uint64_t total = 0;
  for (const Thread& thread : threads) total += thread.exit_paths;
  return total;
}

void wait_for_ever(SymbolicState& state, Term condition) {
  const Instruction& instruction = state.current();
  const Instance instance = state.meeting_point();
  Stop* stop =
      state.stop(condition, instruction.op == Op::Join ? Ending::Joining : Ending::AtBarrier, instruction.site);
  if (stop == nullptr) return;
  stop->participants = instruction.participants;
  stop->instance = instance;
  thread_of(state).may_wait_for_ever = true;
}

}  // namespace gpubmc::encoder
