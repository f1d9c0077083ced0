// What the instructions of agents, split barriers and clusters do to the execution.
#include <algorithm>

#include "core/interpreter/scheduler.hpp"
#include "core/support/invariant.hpp"

namespace gpubmc {
namespace {

bool is_of_warp(Queue queue) {
  return std::ranges::any_of(kAgentTraits,
                             [&](const AgentTraits& agent) { return agent.queue == queue && agent.is_of_warp; });
}

template <class Agents>
uint32_t covered_by(const Agents& agents, Awaited awaited, uint64_t pending, uint32_t commits) {
  const auto is_covered = [&](const auto& agent) { return covers(awaited, pending, commits, agent.group); };
  return static_cast<uint32_t>(std::ranges::partition_point(agents, is_covered) - agents.begin());
}

}  // namespace

void Scheduler::locate(Thread& thread) {
  const Grid& grid = execution_.grids[thread.state.grid];
  const ObjectInfo* object = recorder_.object(make_id<ObjectId>(thread.interpreter.operand(0).bits));
  const uint32_t found = rank_of(object, grid, thread.id);
  if (thread.action.instruction->op == Op::RankOf) return thread.interpreter.resume({found});
  const uint64_t rank = thread.interpreter.operand(1).bits;
  if (found == 0 || rank >= grid.cluster.volume()) return thread.interpreter.resume({});
  const ThreadId block = grid.block_in_cluster(thread.id, rank);
  const ObjectId id = registry_->shared_object(block, object->slot);
  execution_.objects.try_emplace(id, shared_object_info(code_, object->slot, grid, block));
  thread.interpreter.resume({index(id)});
}

void Scheduler::issue(Thread& thread) {
  const AgentKind kind = thread.action.instruction->agent;
  const AgentTraits& agent = traits(kind);
  const Moment moment{thread.id, thread.action.instance};
  Grid grid = thread.interpreter.requested_grid();
  grid.first = registry_->first_thread(moment, 1);
  Event event = event_at(thread, EventKind::Issue);
  event.queue = agent.queue;
  event.value = thread.interpreter.commits(agent.queue);
  std::vector<EventId> before{recorder_.add(event)};
  if (agent.is_of_warp) {
    invariant(thread.last_barrier != kNone<SyncPointId> && event.place.warp == index(thread.id),
              "a warp's first lane issues its agent, once the warp has met");
    const std::vector<EventId>& lanes = execution_.sync_points[index(thread.last_barrier)].before;
    before.insert(before.end(), lanes.begin(), lanes.end());
  }
  RunningGrid launch{thread.interpreter.arguments(), recorder_.add_sync_point(std::move(before), Spaces::All)};
  if (agent.follows != Queue::None)
    launch.follows = covered_by(queues_[{thread.id, agent.follows}].agents, agent.followed, 0,
                                thread.interpreter.commits(agent.follows));
  if (agent.queue != Queue::None)
    queues_[{thread.id, agent.queue}].agents.push_back(
        {grid.first, static_cast<uint32_t>(event.value), moment.instance});
  ++running_[thread.state.grid].unfinished;
  add_grid(grid, std::move(launch));
  if (kind == AgentKind::Product) {
    products_[moment] = grid.first;
    if (const auto waiters = awaiting_issue_.extract(moment)) wake(waiters.mapped());
  }
  thread.interpreter.resume();
}

// If not, the waiter stops until it has.
bool Scheduler::has_ended(Thread& waiter, ThreadId agent) {
  RunningGrid& running = running_[grid_at_.at(agent)];
  if (running.unfinished == 0) return true;
  stop(waiter, Ending::Joining);
  running.joiners.push_back(waiter.id);
  return false;
}

bool Scheduler::await(Thread& thread) {
  const Instruction& wait = *thread.action.instruction;
  const Place place = thread.interpreter.place();
  const std::vector<Issued>& agents =
      queues_[{is_of_warp(wait.queue) ? make_id<ThreadId>(place.warp) : thread.id, wait.queue}].agents;
  const uint64_t pending = thread.interpreter.operand(0).bits;
  const uint32_t commits = thread.interpreter.commits(wait.queue);
  const auto queue = static_cast<size_t>(wait.queue);
  uint32_t& covered = wait.awaited == Awaited::GroupReads ? thread.covered_reads[queue] : thread.covered[queue];
  const uint32_t end = covered_by(agents, wait.awaited, pending, commits);
  const uint32_t warpgroup = place.warp - (place.warp - place.block) % (kWarpsPerWarpgroup * code_.warp_size);
  std::vector<EventId> ends;
  std::vector<EventId> others;
  for (uint32_t at = covered; at < end; ++at) {
    if (!has_ended(thread, agents[at].agent)) return false;
    ends.push_back(execution_.threads.at(agents[at].agent).last_event);
    for (uint32_t warp = 0; wait.queue == Queue::Products && warp < kWarpsPerWarpgroup; ++warp) {
      const Moment issue{make_id<ThreadId>(warpgroup + warp * code_.warp_size), agents[at].instance};
      if (index(issue.thread) == place.warp) continue;
      const auto mate = products_.find(issue);
      const bool is_in_block = index(issue.thread) - place.block < execution_.grids[thread.state.grid].threads.volume();
      if (mate == products_.end() || !is_in_block) {
        stop(thread, Ending::Joining);
        thread.state.waits_for_members = true;
        if (is_in_block) awaiting_issue_[issue].push_back(thread.id);
        return false;
      }
      if (!has_ended(thread, mate->second)) return false;
      others.push_back(execution_.threads.at(mate->second).last_event);
    }
  }
  covered = std::max(covered, end);
  Event event = event_at(thread, EventKind::Await);
  event.queue = wait.queue;
  event.awaited = wait.awaited;
  event.offset = static_cast<int64_t>(pending);
  event.value = commits;
  if (!ends.empty()) event.sync_point = recorder_.add_sync_point(std::move(ends), Spaces::All, std::move(others));
  recorder_.add(event);
  thread.interpreter.resume();
  return true;
}

// Says whether the thread can run: an agent that follows others first waits for them.
bool Scheduler::follow(Thread& agent) {
  const AgentOrigin& origin = execution_.grids[agent.state.grid].origin;
  const AgentTraits& kind = traits(origin.kind);
  if (kind.follows == Queue::None || agent.has_followed) return true;
  AgentQueue& queue = queues_[{origin.issuer, kind.follows}];
  const uint32_t end = running_[agent.state.grid].follows;
  // An earlier follower's wait stands for all that it covered.
  const bool continues = queue.followed_at != kNone<EventId> && queue.followed <= end;
  std::vector<EventId> before;
  if (continues) before.push_back(queue.followed_at);
  for (uint32_t at = continues ? queue.followed : 0; at < end; ++at) {
    if (!has_ended(agent, queue.agents[at].agent)) return false;
    before.push_back(execution_.threads.at(queue.agents[at].agent).last_event);
  }
  Event event = event_at(agent, EventKind::Await);
  event.queue = kind.follows;
  event.awaited = kind.followed;
  if (!before.empty()) event.sync_point = recorder_.add_sync_point(std::move(before), Spaces::All);
  const EventId id = recorder_.add(event);
  if (end > queue.followed) {
    queue.followed_at = id;
    queue.followed = end;
  }
  return agent.has_followed = true;
}

// A wait that would fail is put off until its barrier's phase changes, which keeps failed tests out of the execution.
bool Scheduler::sleeps(Thread& thread, Event test) {
  recorder_.resolve(test, std::nullopt);
  const bool is_unusable = test.barrier_use == BarrierUse::Step && !is_live(test.value);
  const uint64_t phase = thread.interpreter.read(thread.action.instruction->tested_phase()).bits;
  if (std::exchange(thread.may_spin, false) || is_unusable || passes(test.barrier_use, test.value, phase)) return false;
  sleeping_[{test.object, test.offset >> 3}].push_back(thread.id);
  return true;
}

}  // namespace gpubmc
