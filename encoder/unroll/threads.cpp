#include "encoder/unroll/threads.hpp"

#include <algorithm>

namespace gpubmc::encoder {

uint64_t ThreadBlock::exit_paths() const {
  uint64_t total = 0;
  for (const Thread& thread : threads) total += thread.exit_paths;
  return total;
}

void Threads::wake(SymbolicState& state) {
  std::vector<StatePtr>& parked = thread_of(state).parked;
  const auto own = std::ranges::find(parked, &state, &StatePtr::get);
  state.wait.is_asleep = false;
  runnable.push_back(std::move(*own));
  parked.erase(own);
}

void wait_for_ever(SymbolicState& state, Term condition) {
  const Instruction& instruction = state.current();
  const Instance instance = state.meeting_point();
  Stop* stop =
      state.stop(condition, instruction.op == Op::Barrier ? Ending::AtBarrier : Ending::Joining, instruction.site);
  if (stop == nullptr) return;
  stop->participants = instruction.participants;
  stop->instance = instance;
  stop->waits_for_members = instruction.op == Op::Await;
  thread_of(state).may_wait_for_ever = true;
}

}  // namespace gpubmc::encoder
