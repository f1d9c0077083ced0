#include "encoder/unroll/join_matcher.hpp"

#include <algorithm>
#include <utility>

namespace gpubmc::encoder {

bool JoinMatcher::match(Matching matching) {
  bool has_matched = false;
  for (ThreadBlock& block : threads_.blocks) {
    for (Thread& thread : block.threads) {
      for (StatePtr& state : thread.parked) {
        if (state->current().op != Op::Join || !join(state, matching)) continue;
        std::erase(thread.parked, nullptr);
        // The threads of a grid tend to join together, and are not searched for again one by one.
        if (!block.launch->grid.on_device || matching == Matching::Conditional) return true;
        has_matched = true;
        break;
      }
    }
  }
  return has_matched;
}

bool JoinMatcher::join(StatePtr& state, Matching matching) {
  Thread& thread = thread_of(*state);
  const uint64_t handle = state->value(state->current().steering()[0]).addend;
  const auto found =
      handle <= UINT32_MAX ? threads_.by_handle.find(make_id<ThreadId>(handle)) : threads_.by_handle.end();
  if (found == threads_.by_handle.end()) {
    state->refuse(kTrue, "joining a thread that was not started");
    threads_.runnable.push_back(std::move(state));
    return true;
  }
  LaunchState& child = *found->second;
  const bool is_finished = child.is_finished();
  if (!is_finished && matching == Matching::Unconditional) return false;
  unrolling_.program.joins_can_cycle |= !is_finished;
  if (!is_finished && !state->is_whole()) {
    StatePtr others = std::exchange(state, state->fork(kTrue));
    others->restrict(kFalse);
    threads_.runnable.push_back(std::move(others));
    return true;
  }
  if (is_finished && thread.launch().grid.on_device && child.ended == kNone<NodeId>) {
    child.ended = builder_.add_node({});
    for (const Frontier& end : child.ends) builder_.link(end, child.ended);
    child.ends = {{child.ended, child.ended, child.ended}};
  }
  Term exited = child.agents_end;
  std::vector<Frontier> ends = child.ends;
  for (const Term exit : child.exits) exited = terms_.both(exited, exit);
  for (const ThreadBlock& block : threads_.blocks) {
    if (is_finished) break;
    for (size_t rank = 0; block.launch == &child && rank < block.threads.size(); ++rank) {
      exited = terms_.both(exited, block.threads[rank].exited);
      ends.push_back(block.threads[rank].frontier);
    }
  }
  const Term joins = terms_.both(state->guard(), exited);
  if (!is_finished && (joins == kFalse || std::exchange(state->wait.join_tried_with, exited) == exited)) return false;

  const bool is_unconditional = is_finished && thread.live_states == 1 && state->is_whole();
  StatePtr joiner = is_finished ? std::exchange(state, nullptr) : state->fork(exited);
  if (is_finished) {
    wait_for_ever(*joiner, !exited);
  } else {
    state->restrict(!exited);
    // A state with no path left must still run, so that its thread counts it as ended.
    if (state->guard() == kFalse) threads_.runnable.push_back(std::move(state));
  }
  if (joins != kFalse) {
    builder_.append(*joiner, Node::Kind::SyncPoint, joins).fences = Spaces::All;
    for (const Frontier& end : ends) builder_.link(end, thread.frontier[0], is_unconditional ? kTrue : joins);
    if (is_unconditional) extend_static_order(thread, child);
    joiner->note_effect(joins);
    joiner->advance();
  }
  threads_.runnable.push_back(std::move(joiner));
  return true;
}

// Outside the clocked order, only a host thread does: the threads of a grid share one ThreadClock::known.
void JoinMatcher::extend_static_order(Thread& joiner, const LaunchState& child) {
  if (std::optional<Standing>& standing = joiner.standing) {
    standing->knows.join(child.knows, Spaces::All, true);
    standing->knows.raise(child.joined, 1, Spaces::All, true);
    standing->knows.fence(standing->now.component, standing->now.time++, Spaces::All);
  }
  LaunchState& launch = joiner.launch();
  if (launch.grid.on_device || !unrolling_.options.uses(Reduction::Phases)) return;
  ++unrolling_.static_joins;
  launch.known.resize(threads_.launches.size());
  for (size_t at = 0; at < child.known.size(); ++at) launch.known[at] = std::max(launch.known[at], child.known[at]);
  launch.known[index(child.id)] = UINT32_MAX;
}

}  // namespace gpubmc::encoder
