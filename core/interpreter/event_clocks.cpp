#include "core/interpreter/event_clocks.hpp"

#include <algorithm>

#include "core/model/axioms.hpp"

namespace gpubmc {
namespace {

// A time that no agent's event has, since the first event is the host's. It stands for the agent's plain reads.
constexpr uint32_t kReadsOnly = 1;

}  // namespace

bool EventClocks::holds(const VectorClock& clock, EventId event) const {
  const Event& asked = execution_[event];
  const uint32_t time = clock[index(asked.thread)];
  return time > index(event) || (time == kReadsOnly && asked.agent != AgentKind::None &&
                                 asked.kind == EventKind::Read && !is_atomic(asked.order));
}

bool EventClocks::happens_before(EventId earlier, const Event& now, Space space) const {
  return execution_[earlier].thread == now.thread || holds(threads_.at(now.thread).knows.hb(space), earlier);
}

bool EventClocks::executes_before(EventId earlier, const Event& now) const {
  return execution_[earlier].thread == now.thread || holds(xb(now.thread), earlier);
}

bool EventClocks::is_ordered(EventId earlier, const Event& now) const {
  const Event& before = execution_[earlier];
  if (before.thread == now.thread || (before.agent == AgentKind::None && now.agent == AgentKind::None))
    return happens_before(earlier, now, now.space);
  if (before.by_any_lane && now.by_any_lane && before.place == now.place) return true;
  const Needed need = needed(accessor_of(before), accessor_of(now), execution_.is_strict);
  if (need == Needed::Xb) return executes_before(earlier, now);
  const auto lanes = [&](const Event& access) { return std::span(issue_of(execution_, access).before).subspan(1); };
  const auto precedes = [&](ThreadId thread, const Knowledge& knows) {
    return std::ranges::all_of(before.by_any_lane ? lanes(before) : std::span(&earlier, 1), [&](EventId from) {
      if (need == Needed::Fence) return holds(knows.fenced(now.space), from);
      return execution_[from].thread == thread || holds(knows.hb(now.space), from);
    });
  };
  if (!now.by_any_lane) return precedes(now.thread, threads_.at(now.thread).knows);
  return std::ranges::all_of(lanes(now),
                             [&](EventId lane) { return precedes(execution_[lane].thread, published_.at(lane)); });
}

void EventClocks::learn(Knowledge& knowledge, EventId event, Spaces spaces, bool in_xb) const {
  in_xb = in_xb && execution_.is_asynchronous;
  knowledge.join(published_.at(event), spaces, in_xb);
  knowledge.raise(index(execution_[event].thread), index(event) + 1, spaces, in_xb);
}

void EventClocks::acquire(Thread& thread, EventId read, const Event& tail) {
  const Space space = execution_[read].space;
  if (const auto step = released_.find(sequences_.inclusive_source(read)); step != released_.end()) {
    for (const Released& heads : step->second) {
      if (inclusive(heads.scope, heads.place, tail.scope, tail.place))
        thread.knows.join(heads.knowledge, synchronised(heads.spaces & tail.spaces, space), false);
    }
    return;
  }
  for (const EventId head : sequences_.heads(read)) {
    const Spaces spaces = synchronised(execution_[head].spaces & tail.spaces, space);
    const auto is_new = [&](Space each) { return names(spaces, each) && !happens_before(head, tail, each); };
    if (inclusive(execution_[head], tail) && std::ranges::any_of(kSpaces, is_new))
      learn(thread.knows, head, spaces, false);
  }
}

// A barrier's sequence is as long as the execution, so it is not walked again for each test.
void EventClocks::extend_sequence(EventId step) {
  const auto read = make_id<EventId>(index(step) - 1);
  std::vector<Released> all;
  std::vector<EventId> heads;
  if (const auto source = released_.find(sequences_.inclusive_source(read)); source != released_.end()) {
    all = source->second;
  } else {
    heads = sequences_.heads(read);
  }
  sequences_.add_heads(step, heads);
  for (const EventId id : heads) {
    const Event& head = execution_[id];
    auto alike = std::ranges::find_if(all, [&](const Released& known) {
      return known.scope == head.scope && known.spaces == head.spaces && known.place.block == head.place.block &&
             known.place.device == head.place.device && head.scope != Scope::Warp;
    });
    if (alike == all.end()) alike = all.insert(alike, {head.scope, head.place, head.spaces});
    learn(alike->knowledge, id, Spaces::All, false);
  }
  released_[step] = std::move(all);
}

void EventClocks::pass(Thread& thread, const Event& event) {
  const SyncPoint& point = execution_.sync_points[index(event.sync_point)];
  const auto gather = [&](Knowledge& knowledge) {
    const bool only_reads = event.awaited == Awaited::GroupReads;
    for (const EventId before : point.before) {
      learn(knowledge, before, only_reads ? Spaces::None : point.spaces, true);
      if (only_reads) knowledge.raise(index(execution_[before].thread), kReadsOnly, Spaces::All, false);
    }
    for (const EventId end : point.outlasted) learn(knowledge, end, Spaces::None, true);
  };
  if (event.kind == EventKind::Await || event.agent != AgentKind::None) {
    gather(thread.knows);
    if (event.kind == EventKind::Await && event.agent != AgentKind::None) gather(thread.followed);
    return;
  }
  const auto [shared, is_first] = passed_.try_emplace(event.sync_point);
  if (is_first) gather(shared->second);
  // A thread that leaves a barrier has also arrived at it, so all its members can share what they know.
  if (event.kind == EventKind::Depart && point.spaces == Spaces::All) thread.knows = {};
  thread.knows.join(shared->second, point.spaces, true);
}

void EventClocks::enter(EventId id) {
  const Event& event = execution_[id];
  Thread& thread = threads_[event.thread];
  sequences_.add(id);
  if (event.sync_point != kNone<SyncPointId>) pass(thread, event);
  if (event.kind == EventKind::Read && is_atomic(event.order)) {
    if (execution_.is_asynchronous && published_.contains(event.sources[0]))
      learn(thread.knows, event.sources[0], Spaces::None, true);
    if (!event.is_reduction && acquires(event.order)) acquire(thread, id, event);
    if (!event.is_reduction && event.sources[0] != kInitialValue) thread.unacquired.push_back(id);
  }
  if (event.kind == EventKind::Fence && acquires(event.order)) {
    for (const EventId read : thread.unacquired) acquire(thread, read, event);
    // No later fence can add to the widest one.
    if (event.spaces == Spaces::All && event.scope == Scope::System) thread.unacquired.clear();
  }
  const bool is_like_fence =
      execution_.is_asynchronous && (event.kind == EventKind::Spawn || event.kind == EventKind::Join);
  if (event.kind == EventKind::ProxyFence || is_like_fence)
    thread.knows.fence(index(event.thread), index(id) + 1, event.spaces);
}

void EventClocks::leave(EventId id) {
  using enum EventKind;
  const Event& event = execution_[id];
  const bool is_agent = event.agent != AgentKind::None;
  const bool precedes_sync_point = event.kind == Arrive || event.kind == Spawn || event.kind == End ||
                                   event.kind == Issue || (event.kind == Await && is_agent);
  const bool may_be_read = execution_.is_asynchronous && event.kind == Write && is_atomic(event.order);
  if (precedes_sync_point || may_be_read || (event.kind != Read && releases(event.order))) {
    const Thread& thread = threads_.at(event.thread);
    Knowledge& published = published_[id] = is_agent ? thread.followed : thread.knows;
    if (is_agent) published.join(thread.knows, Spaces::None, true);
  }
  if (event.kind == Write && is_step(event.barrier_use)) extend_sequence(id);
  if (event.kind == End) threads_.erase(event.thread);
}

}  // namespace gpubmc
