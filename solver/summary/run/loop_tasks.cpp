// Host loops that start threads and launches. One task stands for those of all earlier iterations: the guess says what
// they use, and whether the thread has waited for them all, or a handle in a slot does. Each task of the iteration that
// runs has a chain of its own, so that knowing of it implies nothing else.
#include "solver/summary/run/loop_summariser.hpp"

namespace gpubmc::summary {

// Gives the path what it knows of the earlier iterations, and each slot that holds a handle its value.
std::vector<Form> LoopSummariser::stand_in_for_tasks(Waiting& path) {
  Executor::Task earlier{.guard = words_.guard};
  TaskOrder& order = executor_.order_;
  for (const auto& [use, bytes] : uses_) {
    if (!earlier.turn.chain) order.begin(earlier.turn, {});
    order.touch(earlier.turn, {}, use.first, bytes, use.second, loop_.site);
  }
  earlier_tasks_ = order.publish(earlier.turn, {});
  order.end(earlier.turn);
  first_chain_ = order.chains();
  path.since = executor_.now();
  if (thread_awaits_all_) join(path.knows, earlier_tasks_);
  std::vector<Form> handles(slots_.size());
  for (size_t at = 0; at < slots_.size(); ++at) {
    if (slots_[at].awaits) handles[at] = executor_.handle_of(awaited_by(slots_[at]));
  }
  return handles;
}

Clock LoopSummariser::awaited_by(const Slot& slot) const {
  Clock clock = slot.awaits == Awaits::Nothing ? Clock{} : *executor_.clock_of(slot.first);
  if (slot.awaits == Awaits::All) join(clock, earlier_tasks_);
  return clock;
}

bool LoopSummariser::weaken_tasks(const Waiting& back) {
  bool has_changed = false;
  for (const TaskOrder::Usage& usage : executor_.order_.usage_from(first_chain_)) {
    if (memory_.is_newer_than_marks(usage.object)) continue;
    const auto [known, is_new] = uses_.try_emplace({usage.object, usage.writes}, usage.bytes);
    has_changed |= is_new || !known->second.contains(usage.bytes);
    known->second = known->second.hull(usage.bytes);
  }
  const Clock started = executor_.order_.times_from(first_chain_);
  if (thread_awaits_all_ && !includes(back.knows, started)) {
    thread_awaits_all_ = false;
    has_changed = true;
  }
  for (Slot& slot : slots_) {
    if (!slot.awaits) continue;
    const Clock* next = executor_.clock_of(read(slot, back));
    if (next == nullptr) throw Executor::NotRepeatable{};
    if (includes(*next, awaited_by(slot)) && (slot.awaits != Awaits::All || includes(*next, started))) continue;
    slot.awaits = slot.awaits == Awaits::All ? Awaits::AsAtStart : Awaits::Nothing;
    has_changed = true;
  }
  // Tasks that nothing waits for would be pending after the loop, and unrolling may tell them apart.
  if (!thread_awaits_all_ && std::ranges::none_of(slots_, [](const Slot& slot) { return slot.awaits == Awaits::All; }))
    throw Executor::NotRepeatable{};
  return has_changed;
}

}  // namespace gpubmc::summary
