#include "solver/dpor/barrier_state.hpp"

#include <algorithm>

#include "core/model/barriers.hpp"
#include "core/support/invariant.hpp"

namespace gpubmc::dpor {
namespace {

bool is_waiting(const BarrierState::GraphParts& graph, ThreadId thread) {
  const Index last = graph.threads.last_of(thread);
  return last != kNoEvent && graph.events[last].kind == Kind::Arrive && graph.events[last].barrier == kNoEvent;
}

// How many arrivals complete a Counted barrier.
uint64_t count_of(const Arrival& arrival) { return arrival.name[2]; }

}  // namespace

void BarrierState::arrive(const GraphParts& graph, Index at) {
  const ThreadId thread = graph.events[at].thread;
  const Arrival arrival = graph.step_of(at).arrival();
  graph.threads.set_awake(thread, false);
  if (arrival.participants == Participants::Counted) {
    std::vector<Index>& all = counted_[arrival.name];
    all.push_back(at);
    const uint64_t count = count_of(arrival);
    if (count == 0 || all.size() % count != 0) return;
    const auto begin = static_cast<uint32_t>(arrivals_.size());
    arrivals_.insert(arrivals_.end(), all.end() - static_cast<ptrdiff_t>(count), all.end());
    std::ranges::sort(std::span(arrivals_).subspan(begin), {}, [&](Index one) { return graph.events[one].thread; });
    return complete(graph, begin, {});
  }
  const Grid& grid = graph.threads.started_of(thread).grid;
  BlockCounts& block = block_of(grid, thread);
  const uint32_t waiting = ++block.waiting[static_cast<size_t>(arrival.participants)];
  if (arrival.participants == Participants::Warp || waiting + block.exited == grid.threads.volume()) {
    try_complete(graph, at);
  }
}

void BarrierState::undo_arrive(const GraphParts& graph, Index at) {
  const ThreadId thread = graph.events[at].thread;
  undo_completions(graph, at);
  graph.threads.set_awake(thread, true);
  const Arrival arrival = graph.step_of(at).arrival();
  if (arrival.participants == Participants::Counted) {
    counted_[arrival.name].pop_back();
  } else {
    --block_of(graph.threads.started_of(thread).grid, thread).waiting[static_cast<size_t>(arrival.participants)];
  }
}

// An exit can complete a barrier, if that does not wait for exited threads and this thread was the last one missing.
void BarrierState::exit(const GraphParts& graph, Index at) {
  const ThreadId thread = graph.events[at].thread;
  const StartedGrid& started = graph.threads.started_of(thread);
  if (started.size == 1) return;
  BlockCounts& block = block_of(started.grid, thread);
  ++block.exited;
  for (const Participants participants : {Participants::Block, Participants::Warp}) {
    const uint32_t waiting = block.waiting[static_cast<size_t>(participants)];
    if (waiting == 0 || !excuses_exited(participants, setup_->options)) continue;
    if (participants == Participants::Block && waiting + block.exited < started.grid.threads.volume()) continue;
    for (const ThreadId other :
         participants_of(started.grid, thread, participants, UINT64_MAX, setup_->code.warp_size)) {
      const Index last = graph.threads.last_of(other);
      if (!is_waiting(graph, other) || graph.step_of(last).instruction->participants != participants) continue;
      try_complete(graph, last);
      // One try settles a block's barrier. The lanes of a warp may wait at several, with different masks.
      if (participants == Participants::Block) break;
    }
  }
}

void BarrierState::undo_exit(const GraphParts& graph, Index at) {
  const ThreadId thread = graph.events[at].thread;
  undo_completions(graph, at);
  const StartedGrid& started = graph.threads.started_of(thread);
  if (started.size > 1) --block_of(started.grid, thread).exited;
}

// Completes the barrier of a block or warp if each participant waits at that same barrier, or has exited and is not
// waited for.
void BarrierState::try_complete(const GraphParts& graph, Index arrival) {
  const ThreadId thread = graph.events[arrival].thread;
  const Arrival own = graph.step_of(arrival).arrival();
  const Grid& grid = graph.threads.started_of(thread).grid;
  const auto participants = participants_of(grid, thread, own.participants, own.name[0], setup_->code.warp_size);
  if (!std::ranges::binary_search(participants, thread)) return;
  const auto is_excused = [&](ThreadId other) {
    const Index last = graph.threads.last_of(other);
    return last != kNoEvent && graph.events[last].ending == Ending::Exited &&
           excuses_exited(own.participants, setup_->options);
  };
  const auto is_ready = [&](ThreadId other) {
    if (!is_waiting(graph, other)) return is_excused(other);
    return same_barrier(graph.step_of(graph.threads.last_of(other)).arrival(), own);
  };
  // From the back, since the schedule runs the higher threads later.
  if (!std::all_of(participants.rbegin(), participants.rend(), is_ready)) return;
  const auto begin = static_cast<uint32_t>(arrivals_.size());
  exits_.clear();
  for (const ThreadId other : participants) {
    (is_excused(other) ? exits_ : arrivals_).push_back(graph.threads.last_of(other));
  }
  uint32_t& waiting = block_of(grid, thread).waiting[static_cast<size_t>(own.participants)];
  invariant(waiting >= arrivals_.size() - begin, "each waiting thread is counted in its block");
  waiting -= arrivals_.size() - begin;
  complete(graph, begin, exits_);
}

// Makes an instance of the arrivals from `begin` on. It depends on the `exits`, but orders no memory after them.
void BarrierState::complete(const GraphParts& graph, uint32_t begin, std::span<const Index> exits) {
  BarrierInstance instance{graph.events.size() - 1, begin, static_cast<uint32_t>(arrivals_.size()) - begin};
  for (const Index at : arrivals(instance)) {
    const Step& step = graph.step_of(at);
    graph.events[at].barrier = static_cast<uint32_t>(instances_.size());
    graph.threads.set_awake(step.thread, true);
    instance.spaces = instance.spaces & step.instruction->access.spaces;
    instance.any_guessed = instance.any_guessed || step.is_guessed;
    if (step.arrival().value == 0) continue;
    ++instance.count;
    instance.ballot |= uint64_t{1} << (index(step.thread) - step.place.warp) % 64;
  }
  graph.hb.gather(graph.events, instance.past, arrivals(instance), instance.spaces);
  if (!exits.empty()) graph.hb.gather(graph.events, instance.past, exits, Spaces::None);
  instances_.push_back(instance);
}

void BarrierState::undo_completions(const GraphParts& graph, Index completed_by) {
  for (; !instances_.empty() && instances_.back().completed_by == completed_by; instances_.pop_back()) {
    const std::span<const Index> members = arrivals(instances_.back());
    for (const Index at : members) {
      graph.events[at].barrier = kNoEvent;
      graph.threads.set_awake(graph.events[at].thread, false);
    }
    const Step& first = graph.step_of(members[0]);
    if (const Participants participants = first.instruction->participants; participants != Participants::Counted) {
      BlockCounts& block = block_of(graph.threads.started_of(first.thread).grid, first.thread);
      block.waiting[static_cast<size_t>(participants)] += members.size();
    }
    arrivals_.resize(instances_.back().begin);
  }
}

void BarrierState::depart(const GraphParts& graph, Index at) {
  Node& node = graph.events[at];
  node.barrier = graph.events[node.po].barrier;
  invariant(node.barrier != kNoEvent, "a thread departs only from a barrier that is complete");
  BarrierInstance& instance = instances_[node.barrier];
  node.past.causal = instance.past.causal;
  for (unsigned space = 0; space < graph.hb.space_count(); ++space) {
    if (names(instance.spaces, kSpaces[space])) node.past.hb[space] = instance.past.hb[space];
  }
  // The first participant's departure chooses an election's winner for all, so the other departures depend on it.
  if (node.source != kNoEvent) instance.election = at;
  if (instance.election != kNoEvent && instance.election != at) {
    graph.hb.gather(graph.events, node.past, {&instance.election, 1}, Spaces::None);
  }
}

// It could not have if it took part in that instance anyway, or if some departure from it happens before the arrival.
bool BarrierState::is_contended(const Steps& steps, const EventStack& events, const HbClocks& hb) const {
  const Node& newest = events.top();
  const Arrival arrival = steps[newest.step].arrival();
  const uint64_t count = count_of(arrival);
  const std::vector<Index>& all = counted_.at(arrival.name);
  if (count == 0 || all.size() <= count) return false;
  const std::span<const Index> members = arrivals(instances_[events[all[all.size() - 1 - count]].barrier]);
  const auto thread_of = [&](Index member) { return events[member].thread; };
  const auto has_left = [&](Index member) {
    return hb.store().at(newest.past.hb[0], thread_of(member)) > events[member].serial;
  };
  return !std::ranges::binary_search(members, newest.thread, {}, thread_of) && std::ranges::none_of(members, has_left);
}

}  // namespace gpubmc::dpor
