#include "encoder/unroll/barrier_matcher.hpp"

#include <algorithm>
#include <utility>

#include "core/model/barriers.hpp"

namespace gpubmc::encoder {
namespace {

bool waits_for(const SymbolicState& state, Participants participants) {
  return state.current().op == Op::Barrier && state.current().participants == participants;
}

// None at a Join or asleep.
std::optional<BarrierKey> key_of(const SymbolicState& state) {
  const Instruction& barrier = state.current();
  if (barrier.op != Op::Barrier) return std::nullopt;
  BarrierKey key{barrier.participants};
  if (barrier.participants == Participants::Block) return key;
  if (barrier.participants == Participants::Warp) key.exchange = barrier.exchange;
  for (size_t at = 0; at < key.name.size(); ++at) key.name[at] = state.value(barrier.steering()[at]).addend;
  if (barrier.is_aligned) key.name[2] = static_cast<uint64_t>(state.instance());
  return key;
}

uint64_t mask_in(const BarrierKey& key) { return key.name[0]; }
uint64_t count_in(const BarrierKey& key) { return key.name[2]; }

uint32_t times_passed(const SymbolicState& state, const BarrierKey& key) {
  const auto found = state.wait.passed.find(key);
  return found == state.wait.passed.end() ? 0 : found->second;
}

std::vector<Thread*> participants_in(ThreadBlock& block, const Thread& thread, const BarrierKey& key,
                                     uint32_t warp_size) {
  std::vector<Thread*> participants;
  for (const ThreadId member :
       participants_of(block.launch->grid, thread.id, key.participants, mask_in(key), warp_size))
    participants.push_back(&block.threads[index(member) - index(thread.block)]);
  return participants;
}

}  // namespace

void BarrierMatcher::park(StatePtr state) {
  std::vector<StatePtr>& parked = thread_of(*state).parked;
  state->wait.is_left_over = false;
  state->wait.join_tried_with = {};
  for (const StatePtr& other : parked) {
    if (state->current().op == Op::Barrier && other->instance() == state->instance() && other->place == state->place &&
        other->wait.passed == state->wait.passed && key_of(*other) == key_of(*state) &&
        other->meeting_point() == state->meeting_point()) {
      return other->merge(*state);
    }
  }
  parked.push_back(std::move(state));
}

// An unconditional match takes all states of the participants. A conditional one takes those that have passed this
// barrier as often as the example has.
bool BarrierMatcher::try_match(std::vector<Thread*> participants, const SymbolicState& example, Matching matching) {
  const BarrierKey key = *key_of(example);
  const bool is_unconditional = matching == Matching::Unconditional;
  const uint32_t generation = times_passed(example, key);
  const auto belongs = [&](const StatePtr& state) {
    return key_of(*state) == key && (is_unconditional || times_passed(*state, key) == generation);
  };
  const auto can_take_part = [&](const Thread* thread) {
    if (is_unconditional) return thread->held.empty() && std::ranges::all_of(thread->parked, belongs);
    return std::ranges::any_of(thread->parked, belongs) ||
           (thread->exited != kFalse && excuses_exited(key.participants, unrolling_.options));
  };
  if (!std::ranges::all_of(participants, can_take_part)) return false;
  const bool is_counted = key.participants == Participants::Counted;
  if (is_counted && !are_only_contenders(participants, key)) {
    refuse_contention(participants, key);
    return true;
  }

  BarrierMatch match{std::move(participants), {}, key, is_unconditional, !is_unconditional};
  for (Thread* thread : match.participants) {
    for (StatePtr& state : thread->parked) {
      if (!belongs(state)) continue;
      auto instance = std::ranges::find_if(match.instances, [&](const BarrierInstance& others) {
        return key.participants != Participants::Block || others[0]->meeting_point() == state->meeting_point();
      });
      if (instance == match.instances.end()) instance = match.instances.emplace(instance);
      match.is_retry = match.is_retry && state->wait.is_left_over;
      instance->push_back(std::move(state));
    }
    std::erase(thread->parked, nullptr);
  }
  const std::optional<Time> released = release_.complete(match);
  if (is_counted && released) {
    CountedInstance& last = counted_[key] = {{}, match.participants[0]->clock.launch, *released};
    for (const Thread* thread : match.participants) last.members.insert(thread->id);
  }
  return true;
}

// A left-over state is no reason for another match, unless a block-mate has since exited on a further path. That is
// what makes retrying end.
bool BarrierMatcher::match_in_block(ThreadBlock& block, Matching matching) {
  bool block_was_tried = false;
  for (Thread& thread : block.threads) {
    for (const StatePtr& state : thread.parked) {
      const bool is_block = waits_for(*state, Participants::Block);
      if (!is_block && !waits_for(*state, Participants::Warp)) continue;
      const bool was_tried = matching == Matching::Unconditional
                                 ? is_block && std::exchange(block_was_tried, true)
                                 : state->wait.is_left_over && state->wait.exits_seen == block.exit_paths();
      if (was_tried) continue;
      const BarrierKey key = *key_of(*state);
      std::vector<Thread*> participants = participants_in(block, thread, key, unrolling_.code.warp_size);
      // A lane that leaves itself out of its own mask waits for ever.
      const bool is_member = std::ranges::find(participants, &thread) != participants.end();
      if (is_member && try_match(std::move(participants), *state, matching)) return true;
    }
  }
  return false;
}

bool BarrierMatcher::pass_together(ThreadBlock& block) {
  for (Thread& thread : block.threads) {
    for (const StatePtr& held : thread.held) {
      const SymbolicState& example = *held;
      const BarrierKey key = *key_of(example);
      if (key.participants == Participants::Block && &thread != block.threads.data()) continue;
      const auto belongs = [&](const StatePtr& state) {
        return state->guard() == example.guard() && key_of(*state) == key &&
               (key.participants == Participants::Warp || state->meeting_point() == example.meeting_point());
      };
      BarrierMatch match{participants_in(block, thread, key, unrolling_.code.warp_size), {}, key};
      const auto is_there = [&](const Thread* member) {
        return std::ranges::any_of(member->held, belongs) ||
               (member->exited == kTrue && excuses_exited(key.participants, unrolling_.options));
      };
      if (std::ranges::find(match.participants, &thread) == match.participants.end() ||
          !std::ranges::all_of(match.participants, is_there))
        continue;
      BarrierInstance& instance = match.instances.emplace_back();
      for (Thread* member : match.participants) {
        const auto state = std::ranges::find_if(member->held, belongs);
        if (state == member->held.end()) continue;
        instance.push_back(std::move(*state));
        member->held.erase(state);
      }
      release_.pass_together(match);
      return true;
    }
  }
  return false;
}

bool BarrierMatcher::match_by_count(Matching matching) {
  std::map<BarrierKey, std::vector<Thread*>> waiting;
  std::vector<const SymbolicState*> examples;
  for (ThreadBlock& block : threads_.blocks) {
    for (Thread& thread : block.threads) {
      for (const StatePtr& state : thread.parked) {
        if (!waits_for(*state, Participants::Counted)) continue;
        std::vector<Thread*>& participants = waiting[*key_of(*state)];
        if (matching == Matching::Unconditional ? participants.empty() : !state->wait.is_left_over)
          examples.push_back(state.get());
        if (participants.empty() || participants.back() != &thread) participants.push_back(&thread);
      }
    }
  }
  return std::ranges::any_of(examples, [&](const SymbolicState* example) {
    const BarrierKey key = *key_of(*example);
    return waiting[key].size() >= count_in(key) && try_match(waiting[key], *example, matching);
  });
}

// If more threads than its count could be at a counted barrier at once, the schedule would decide who leaves together,
// which a Program cannot express. So exactly the count must wait, and each must have been in the last instance or be
// statically after it.
bool BarrierMatcher::are_only_contenders(const std::vector<Thread*>& participants, const BarrierKey& key) {
  const CountedInstance& last = counted_[key];
  const auto follows_last = [&](const Thread* thread) {
    const std::vector<Time>& known = *thread->clock.known;
    const uint32_t member = index(last.some_member);
    return last.members.empty() || last.members.contains(thread->id) ||
           (last.released != 0 && member < known.size() && known[member] > last.released);
  };
  return participants.size() == count_in(key) && std::ranges::all_of(participants, follows_last);
}

void BarrierMatcher::refuse_contention(const std::vector<Thread*>& participants, const BarrierKey& key) {
  for (Thread* thread : participants) {
    for (StatePtr& state : thread->parked) {
      if (key_of(*state) != key) continue;
      state->refuse(kTrue, "a barrier that more threads contend for than its count");
      threads_.runnable.push_back(std::move(state));
    }
    std::erase(thread->parked, nullptr);
  }
}

}  // namespace gpubmc::encoder
