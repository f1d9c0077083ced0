#include "solver/dpor/agent_state.hpp"

#include <algorithm>

namespace gpubmc::dpor {
namespace {

uint64_t key_of(ThreadId thread, Queue queue) { return uint64_t{index(thread)} << 8 | static_cast<uint64_t>(queue); }

// The thread whose agents the wait is for.
ThreadId issuer_for(const Step& await, const ThreadTable& threads) {
  if (await.role.is_agent()) return threads.started_of(await.thread).grid.origin.issuer;
  const Queue queue = await.instruction->queue;
  return queue == Queue::Products || queue == Queue::Matrices ? make_id<ThreadId>(await.place.warp) : await.thread;
}

}  // namespace

std::span<const Index> lanes_of(Index issue, const EventStack& events, const Steps& steps,
                                const BarrierState& barriers) {
  for (Index at = issue; at != kNoEvent; at = events[at].po) {
    if (events[at].kind == Kind::Depart && steps[events[at].step].instruction->precedes_agent)
      return barriers.arrivals(barriers.instance(events[at].barrier));
  }
  return {};
}

std::span<const ThreadId> AgentState::of_launch(ThreadId launch) const {
  const auto found = launches_.find(launch);
  return found == launches_.end() ? std::span<const ThreadId>() : found->second.agents;
}

bool AgentState::have_exited(ThreadId launch) const {
  const auto found = launches_.find(launch);
  return found == launches_.end() || found->second.exited == found->second.agents.size();
}

std::span<const AgentState::Queued> AgentState::queue_of(ThreadId issuer, Queue queue) const {
  const auto found = queues_.find(key_of(issuer, queue));
  return found == queues_.end() ? std::span<const Queued>() : found->second;
}

// Where the thread's last wait for the queue left off.
AgentState::Wait AgentState::last_wait(const Step& await) const {
  const auto found = last_waits_.find(key_of(await.thread, await.instruction->queue));
  if (found == last_waits_.end() || found->second == kNoEvent) return {};
  return {waits_[found->second].whole, waits_[found->second].reads, found->second};
}

std::span<const AgentState::Queued> AgentState::newly_covered(const Step& await, Clock causal, const EventStack& events,
                                                              const HbClocks& hb, const ThreadTable& threads) const {
  const Awaited awaited = await.instruction->awaited;
  const Wait last = last_wait(await);
  const auto rest = queue_of(issuer_for(await, threads), await.instruction->queue)
                        .subspan(awaited == Awaited::GroupReads ? last.reads : last.whole);
  const auto is_covered = [&](const Queued& one) {
    return covers(awaited, await.pending(), await.commits(), one.group) &&
           hb.precedes(events[one.issue], await.thread, causal);
  };
  return {rest.begin(), std::ranges::partition_point(rest, is_covered)};
}

// Calls `visit` on the products that the other warps of the warpgroup have issued together with these, while it returns
// true. False if it does not, or if one is missing.
template <class Visit>
bool AgentState::for_each_partner(const Step& await, std::span<const Queued> covered, const ThreadTable& threads,
                                  Visit visit) const {
  if (await.instruction->queue != Queue::Products || covered.empty()) return true;
  const Grid& grid = threads.started_of(await.thread).grid;
  const uint32_t size = kWarpsPerWarpgroup * warp_size_;
  const uint32_t first = grid.rank_in_block(await.thread) / size * size;
  if (first + size > grid.threads.volume()) return false;
  for (uint32_t rank = first; rank < first + size; rank += warp_size_) {
    const uint32_t warp = index(grid.first_in_block(await.thread)) + rank;
    if (warp == await.place.warp) continue;
    const std::span<const Queued> theirs = queue_of(make_id<ThreadId>(warp), Queue::Products);
    for (const Queued& own : covered) {
      const auto partner = std::ranges::find(theirs.rbegin(), theirs.rend(), own.instance, &Queued::instance);
      if (partner == theirs.rend() || !visit(*partner)) return false;
    }
  }
  return true;
}

bool AgentState::can_return(const Step& await, Clock causal, const EventStack& events, const HbClocks& hb,
                            const ThreadTable& threads) const {
  const std::span<const Queued> covered = newly_covered(await, causal, events, hb, threads);
  const auto has_exited = [&](const Queued& one) { return threads.started_of(one.agent).exited > 0; };
  return std::ranges::all_of(covered, has_exited) && for_each_partner(await, covered, threads, has_exited);
}

void AgentState::issue(const BarrierState::GraphParts& graph, Index at) {
  const Step& step = graph.step_of(at);
  const Grid& agent = graph.threads.started().back().grid;
  unfinished_.insert(at);
  launches_[agent.launch()].agents.push_back(agent.first);
  queues_[key_of(step.thread, traits(agent.origin.kind).queue)].push_back(
      {at, agent.first, step.commits(), step.instance});
}

void AgentState::undo_issue(const BarrierState::GraphParts& graph, Index at) {
  const Grid& agent = graph.threads.started().back().grid;
  unfinished_.erase(at);
  launches_[agent.launch()].agents.pop_back();
  queues_[key_of(agent.origin.issuer, traits(agent.origin.kind).queue)].pop_back();
}

void AgentState::await(const BarrierState::GraphParts& graph, Index at) {
  Node& node = graph.events[at];
  const Step& step = graph.step_of(at);
  const Awaited awaited = step.instruction->awaited;
  const auto covered = newly_covered(step, node.past.causal, graph.events, graph.hb, graph.threads);
  Wait wait = last_wait(step);
  (awaited == Awaited::GroupReads ? wait.reads : wait.whole) += covered.size();
  wait.reads = std::max(wait.reads, wait.whole);
  wait.begin = static_cast<uint32_t>(ends_.size());
  const auto add_end = [&](const Queued& one) {
    ends_.push_back(graph.threads.last_of(one.agent));
    return true;
  };
  std::ranges::for_each(covered, add_end);
  for_each_partner(step, covered, graph.threads, add_end);
  wait.size = static_cast<uint32_t>(ends_.size()) - wait.begin;
  node.barrier = last_waits_[key_of(step.thread, step.instruction->queue)] = static_cast<uint32_t>(waits_.size());
  waits_.push_back(wait);
  graph.hb.outlast(graph.events, node, ends_before(node).first(covered.size()), awaited);
  graph.hb.gather(graph.events, node.past, ends_before(node).subspan(covered.size()), Spaces::None);
}

void AgentState::undo_await(const BarrierState::GraphParts& graph, Index at) {
  const Step& step = graph.step_of(at);
  last_waits_[key_of(step.thread, step.instruction->queue)] = waits_.back().previous;
  ends_.resize(waits_.back().begin);
  waits_.pop_back();
}

void AgentState::end(const StartedGrid& agent, Ending ending) {
  unfinished_.erase(agent.spawn);
  if (ending == Ending::Exited) ++launches_[agent.grid.launch()].exited;
}

void AgentState::undo_end(const StartedGrid& agent, Ending ending) {
  unfinished_.insert(agent.spawn);
  if (ending == Ending::Exited) --launches_[agent.grid.launch()].exited;
}

}  // namespace gpubmc::dpor
