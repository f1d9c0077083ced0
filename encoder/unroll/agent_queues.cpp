#include "encoder/unroll/agent_queues.hpp"

#include <algorithm>

#include "core/support/invariant.hpp"

namespace gpubmc::encoder {
namespace {

constexpr IntervalStart kNoInterval{};

AgentQueue& queue_of(Thread& thread, Queue queue) {
  if (thread.queues.empty()) thread.queues.resize(kQueues);
  return thread.queues[static_cast<size_t>(queue)];
}

bool is_of_warp(Queue queue) { return queue == Queue::Products || queue == Queue::Matrices; }

}  // namespace

std::shared_ptr<const Arrivals> AgentQueues::arrivals(std::span<Thread* const> lanes) {
  auto arrivals = std::make_shared<Arrivals>();
  for (Thread* lane : lanes) {
    if (unrolling_.builds_graph) arrivals->nodes.push_back(builder_.bridge(*lane));
    if (!lane->standing) continue;
    arrivals->lanes.push_back({lane->standing->knows, lane->standing->now});
    publish(*lane->standing, arrivals->knows, Spaces::All);
  }
  return arrivals;
}

Term AgentQueues::begin(SymbolicState& issuer, Thread& agent, const Grid& grid) {
  Thread& thread = thread_of(issuer);
  const AgentTraits& kind = traits(grid.origin.kind);
  invariant(!kind.is_of_warp || issuer.wait.arrivals, "a warp meets before it issues an agent");
  agent.id =
      unrolling_.builds_graph ? unrolling_.registry.first_thread({thread.id, issuer.instance()}, 1) : kNone<ThreadId>;
  agent.block = thread.block;
  agent.steps_left = static_cast<int64_t>(unrolling_.bounds[kStepBound]);
  agent.home = thread.home;
  agent.as_agent = {&grid, &thread, is_only_path(issuer)};
  const uint32_t name = unnamed_++;
  agent.clock = {thread.clock.launch, name, name, 1, name, 1, &kNoInterval, &kNoInterval, thread.clock.known};
  first_stop_ = unrolling_.program.stops.size();
  if (thread.standing) stamp(thread, agent, issuer);

  NodeId root = kNone<NodeId>;
  if (unrolling_.builds_graph) {
    const NodeId start = builder_.add_node({});
    builder_.link(thread.frontier, start);
    std::vector<NodeId> lanes = kind.is_of_warp ? issuer.wait.arrivals->nodes : std::vector<NodeId>();
    for (const NodeId lane : lanes) unrolling_.program.links.push_back({lane, start});
    agent.as_agent.number = static_cast<uint32_t>(unrolling_.program.agents.size());
    unrolling_.program.agents.push_back(
        {grid.origin.kind, start, std::move(lanes), issuer.place, thread.launch().grid.first});
    // Only `xb` leads from its start to its accesses.
    root = builder_.add_node({});
    unrolling_.program.links.push_back({start, root, kTrue, Spaces::None});
    agent.frontier.fill(root);
    agent.as_agent.last_read = root;
  }
  return kind.follows == Queue::None ? issuer.guard() : terms_.both(issuer.guard(), follow(issuer, agent, root));
}

void AgentQueues::stamp(Thread& issuer, Thread& agent, const SymbolicState& state) {
  const AgentKind kind = agent.grid().origin.kind;
  const AgentTraits& traits = gpubmc::traits(kind);
  const Standing& own = *issuer.standing;
  Standing& standing = agent.standing.emplace();
  standing.launch = own.launch;
  standing.knows = traits.is_of_warp ? state.wait.arrivals->knows : own.knows;
  standing.own = own.own;
  const auto new_actor = [&] { return unrolling_.order.add_actor(own.launch, traits.path, state.place); };
  if (traits.queue == Queue::None) {
    standing.now = {new_actor(), 1};
    // Its signal passes the issue on in `xb`.
    standing.knows.raise(own.now.component, issuer.standing->now.time++, Spaces::None, true);
    return;
  }
  AgentQueue& queue = queue_of(issuer, traits.queue);
  if (queue.component == 0) queue.component = queue.reads = new_actor();
  if (kind == AgentKind::BulkStore && queue.reads == queue.component) queue.reads = new_actor();
  standing.now = {queue.component, ++queue.issued};
  standing.reads = {queue.reads, queue.issued};
  if (kind != AgentKind::Matrix) return;
  standing.lanes = state.wait.arrivals->lanes;
  standing.by_any_lane = {unrolling_.order.add_lanes(own.launch, state.place, standing.lanes), 1};
}

Term AgentQueues::is_covered(const SymbolicState& state, const IssuedAgents& agents, Queue queue, Awaited awaited,
                             uint64_t pending) {
  if (awaited == Awaited::Everything) return kTrue;
  const Term commits = terms_.under(state.guard(), state.commits[static_cast<size_t>(queue)]);
  return terms_.under(state.guard(),
                      terms_.apply(Op::Ult, terms_.under(state.guard(), agents.group).plus(pending), commits));
}

// Gives the condition under which those that the agent follows all end.
Term AgentQueues::follow(SymbolicState& issuer, Thread& agent, NodeId into) {
  const AgentTraits& kind = traits(agent.grid().origin.kind);
  const AgentQueue& queue = queue_of(thread_of(issuer), kind.follows);
  if (!unrolling_.builds_graph && kind.followed == Awaited::Everything) {
    agent.standing->followed.raise(queue.component, queue.issued, Spaces::All, false);
    agent.standing->knows.raise(queue.component, queue.issued, Spaces::All, true);
    return queue.survive;
  }
  Term survive = kTrue;
  bool is_prefix = true;
  for (const IssuedAgents& agents : queue.agents) {
    const Term covered = is_covered(issuer, agents, kind.follows, kind.followed, 0);
    survive = terms_.both(survive, terms_.either(!covered, agents.survive));
    if (unrolling_.builds_graph && covered != kFalse) builder_.link(agents.end, into, covered);
    is_prefix = is_prefix && covered == kTrue;
    if (!is_prefix || !agent.standing) continue;
    agent.standing->followed.raise(queue.component, agents.time, Spaces::All, false);
    agent.standing->knows.raise(queue.component, agents.time, Spaces::All, true);
  }
  return survive;
}

void AgentQueues::end(SymbolicState& issuer, Thread& agent) {
  Thread& thread = thread_of(issuer);
  const AgentKind kind = agent.grid().origin.kind;
  const Moment moment{thread.id, issuer.instance()};
  for (Stop& stop : std::span(unrolling_.program.stops).subspan(first_stop_)) {
    if (stop.thread == kNone<ThreadId>) stop.thread = unrolling_.registry.first_thread(moment, 1);
  }
  const Term survives = agent.exited == issuer.guard() ? kTrue : terms_.either(!issuer.guard(), agent.exited);
  LaunchState& launch = thread.launch();
  if (survives != kTrue) launch.agents_end = terms_.both(launch.agents_end, survives);
  const NodeId last_read = agent.as_agent.last_read;
  if (unrolling_.builds_graph) {
    if (kind == AgentKind::BulkStore) builder_.link({last_read, last_read, last_read}, builder_.bridge(agent));
    launch.ends.push_back(agent.frontier);
  }
  if (traits(kind).queue == Queue::None) return;

  AgentQueue& queue = queue_of(thread, traits(kind).queue);
  queue.survive = terms_.both(queue.survive, survives);
  const Term group = terms_.under(issuer.guard(), issuer.commits[static_cast<size_t>(traits(kind).queue)]);
  IssuedAgents* last = queue.agents.size() > queue.sealed ? &queue.agents.back() : nullptr;
  if (last != nullptr && !unrolling_.builds_graph && kind != AgentKind::Product && last->group == group &&
      last->guard == issuer.guard()) {
    last->time = queue.issued;
    last->survive = terms_.both(last->survive, survives);
    return;
  }
  queue.agents.push_back({group, issuer.guard(), survives, queue.issued, agent.frontier, last_read, moment.instance});
  if (kind != AgentKind::Product) return;
  queue.agents.back().may_be_absent =
      !agent.as_agent.is_on_only_path || thread.exited != kFalse || thread.may_wait_for_ever;
  if (agent.standing) {
    queue.agents.back().executed.join(agent.standing->knows, Spaces::None, true);
    queue.agents.back().executed.raise(queue.component, queue.issued, Spaces::None, true);
  }
  queue.by_instance[moment.instance] = queue.agents.size() - 1;
  for (SymbolicState* sleeper : std::exchange(queue.sleepers, {})) threads_.wake(*sleeper);
}

// What that warp of the thread's warpgroup has issued at the same instance on any of these paths. If nothing, the
// sleeper is woken at its next product.
AgentQueues::Mate AgentQueues::product_of(const Thread& thread, uint32_t warp, const IssuedAgents& own, Term paths,
                                          SymbolicState* sleeper) {
  const uint32_t lanes = unrolling_.code.warp_size;
  const uint32_t rank = index(thread.id) - index(thread.block);
  const uint32_t first = rank - rank % (kWarpsPerWarpgroup * lanes) + warp * lanes;
  if (first >= thread.home->threads.size()) return {};
  if (rank - first < lanes) return {&own};
  Thread& issuer = thread.home->threads[first];
  AgentQueue& queue = queue_of(issuer, Queue::Products);
  const Term needed = terms_.both(paths, own.guard);
  Mate mate{.may_have_others = issuer.live_states > 1};
  const auto last = queue.by_instance.find(own.instance);
  // Each state of the issuer issues its own.
  for (size_t at = last == queue.by_instance.end() ? 0 : last->second + 1; at-- > 0;) {
    const IssuedAgents& other = queue.agents[at];
    if (other.instance != own.instance) continue;
    if (terms_.implies(needed, other.guard)) return {&other};
    if (terms_.both(needed, other.guard) == kFalse) continue;
    mate = {&other, mate.may_have_others || mate.product != nullptr};
    if (!other.may_be_absent) break;
  }
  if (mate.product == nullptr && sleeper != nullptr) queue.sleepers.push_back(sleeper);
  return mate;
}

void AgentQueues::outlast(SymbolicState& state, const Mate& found, Term covered, NodeId departure) {
  const IssuedAgents& mate = *found.product;
  const Term is_absent = terms_.both(covered, !mate.guard);
  if (!mate.may_be_absent) {
    state.restrict(!is_absent);
  } else if (found.may_have_others) {
    if (Stop* stop = state.stop(is_absent, Ending::Undecided, state.current().site))
      stop->message = "the warps of this warpgroup come to a matrix product on different paths; use --engine dpor";
  } else if (Stop* stop = state.stop(is_absent, Ending::Joining, state.current().site)) {
    stop->waits_for_members = true;
    thread_of(state).may_wait_for_ever = true;
  }
  state.restrict(terms_.either(!covered, mate.survive));
  if (departure != kNone<NodeId>) builder_.link(mate.end, departure, terms_.both(state.guard(), covered), Spaces::None);
}

bool AgentQueues::await(SymbolicState& state) {
  const Instruction& wait = state.current();
  Thread& thread = thread_of(state);
  const uint64_t pending = state.value(wait.operands[0]).addend;
  const uint32_t lane = (index(thread.id) - index(thread.block)) % unrolling_.code.warp_size;
  Thread& owner = is_of_warp(wait.queue) ? *(&thread - lane) : thread;
  AgentQueue& queue = queue_of(owner, wait.queue);
  const bool only_reads = wait.awaited == Awaited::GroupReads;
  size_t& done = only_reads ? queue_of(thread, wait.queue).covered_reads : queue_of(thread, wait.queue).covered;
  const std::span<const IssuedAgents> open = std::span(queue.agents).subspan(done);
  const auto covers = [&](const IssuedAgents& agents) {
    const bool is_here = terms_.both(state.guard(), agents.guard) != kFalse;
    return is_here ? is_covered(state, agents, wait.queue, wait.awaited, pending) : kFalse;
  };
  const unsigned warps = wait.queue == Queue::Products ? kWarpsPerWarpgroup : 0;
  for (const IssuedAgents& agents : open) {
    for (uint32_t warp = 0; warp < warps && covers(agents) != kFalse; ++warp) {
      if (product_of(thread, warp, agents, state.guard(), state.is_whole() ? &state : nullptr).product == nullptr)
        return false;
    }
  }

  const NodeId departure = unrolling_.builds_graph && !open.empty() ? builder_.bridge(thread) : kNone<NodeId>;
  const bool is_on_only_path = is_only_path(state);
  const Term guard = state.guard();
  const IssuedAgents* last_static = nullptr;
  bool is_prefix = true;
  for (const IssuedAgents& agents : open) {
    const Term covered = covers(agents);
    // On each path that has issued them and goes on, this wait covers them.
    const bool is_sure =
        is_on_only_path || (&owner == &thread && !is_of_warp(wait.queue) && terms_.implies(agents.guard, guard));
    is_prefix = is_prefix && covered == kTrue && is_sure;
    if (is_prefix) last_static = &agents;
    if (covered == kFalse) continue;
    state.restrict(terms_.either(!covered, agents.survive));
    const Term is_issued = terms_.under(state.guard(), terms_.both(covered, agents.guard));
    for (uint32_t warp = 0; warp < warps; ++warp) {
      const Mate mate = product_of(thread, warp, agents, guard, nullptr);
      if (mate.product != &agents) outlast(state, mate, is_issued, departure);
    }
    if (departure == kNone<NodeId>) continue;
    const Term holds = is_prefix && !is_of_warp(wait.queue) ? kTrue : terms_.both(state.guard(), covered);
    builder_.link(only_reads ? Frontier{agents.last_read, agents.last_read, agents.end[2]} : agents.end, departure,
                  holds);
  }
  state.note_effect(state.guard());
  if (last_static == nullptr) return true;
  done = last_static - queue.agents.data() + 1;
  queue.sealed = std::max(queue.sealed, done);
  if (!thread.standing) return true;
  Knowledge& knows = thread.standing->knows;
  knows.raise(queue.reads, last_static->time, Spaces::All, true);
  knows.raise(queue.component, last_static->time, only_reads ? Spaces::None : Spaces::All, true);
  for (uint32_t warp = 0; warp < warps && terms_.implies(state.guard(), last_static->guard); ++warp) {
    const IssuedAgents& mate = *product_of(thread, warp, *last_static, guard, nullptr).product;
    if (!mate.may_be_absent || terms_.implies(state.guard(), mate.guard)) knows.join(mate.executed, Spaces::None, true);
  }
  return true;
}

}  // namespace gpubmc::encoder
