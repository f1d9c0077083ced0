// What agents, proxies and clusters add to the axioms; docs/asynchronous.md states it in words.
#include <algorithm>

#include "core/model/axioms.hpp"

namespace gpubmc {
namespace {

bool is_plain(const Event& event, EventKind kind) { return event.kind == kind && !is_atomic(event.order); }

// A bit for each byte of `access` that `other` touches.
unsigned common_bytes(const Event& access, const Event& other) {
  unsigned bytes = 0;
  for (unsigned at = 0; overlap(access, other) && at < access.size; ++at) {
    if (static_cast<uint64_t>(access.offset) + at - static_cast<uint64_t>(other.offset) < other.size) bytes |= 1U << at;
  }
  return bytes;
}

}  // namespace

const SyncPoint& issue_of(const Execution& execution, const Event& event) {
  return execution.sync_points[index(execution[execution.threads.at(event.thread).first_event].sync_point)];
}

Accessor accessor_of(const Event& access) {
  return {path_of(access.agent, access.barrier_use), access.kind == EventKind::Write, access.place.block, access.space};
}

bool is_arrival(uint64_t before, uint64_t after) {
  using namespace phase_word;
  return kPending.of(before) != 0 &&
         (kPhase.of(after) != kPhase.of(before) || kPending.of(after) < kPending.of(before));
}

// Within an agent each event leads to its End and its signal, but only plain reads lead to a plain read. So a wait that
// covers only those can follow the last of them.
void Axioms::add_agent_order() {
  struct Latest {
    EventId read = kNone<EventId>;
    EventId other = kNone<EventId>;
  };
  std::unordered_map<ThreadId, Latest> latest;
  const auto add = [&](EventId from, size_t to) {
    for (Relation& hb : hb_) {
      if (from != kNone<EventId>) hb.add(index(from), to);
    }
  };
  for (size_t at = 0; at < execution_.events.size(); ++at) {
    const Event& event = execution_.events[at];
    if (event.awaited == Awaited::GroupReads && event.sync_point != kNone<SyncPointId>) {
      for (const EventId end : execution_.sync_points[index(event.sync_point)].before)
        add(latest[execution_[end].thread].read, at);
    }
    if (event.agent == AgentKind::None) continue;
    Latest& own = latest[event.thread];
    add(own.read, at);
    if (!is_plain(event, EventKind::Read)) add(own.other, at);
    (is_plain(event, EventKind::Read) ? own.read : own.other) = make_id<EventId>(at);
  }
  xb_ = causality_;
  for (size_t at = 0; at < execution_.sync_points.size(); ++at) {
    for (const EventId end : execution_.sync_points[at].outlasted) xb_.add(index(end), execution_.events.size() + at);
  }
}

size_t Axioms::entry(EventId event) const {
  if (execution_[event].agent == AgentKind::None) return index(event);
  return execution_.events.size() + (&issue_of(execution_, execution_[event]) - execution_.sync_points.data());
}

bool Axioms::executes_before(EventId a, EventId b) const {
  const Relation& xb = execution_.is_asynchronous ? xb_ : causality_;
  return xb.closure(xb.only(a))[index(b)];
}

// from; hb; [proxy fence]; hb
EventSet Axioms::past_fences(const EventSet& from, Space space) const {
  EventSet fences = happens_before(space).closure(from);
  fences.resize(execution_.events.size());
  for (size_t at = 0; at < fences.size(); ++at) {
    const Event& event = execution_.events[at];
    fences[at] = fences[at] && (event.kind == EventKind::Spawn || event.kind == EventKind::Join ||
                                (event.kind == EventKind::ProxyFence && names(event.spaces, space)));
  }
  fences.resize(nodes_);
  return happens_before(space).closure(fences);
}

bool Axioms::is_fenced(EventId a, EventId b) const { return past_fences(po_.only(a), execution_[a].space)[entry(b)]; }

bool Axioms::is_ordered(EventId a, EventId b) const {
  const Event& first = execution_[a];
  const Event& second = execution_[b];
  if (first.by_any_lane && second.by_any_lane && first.place == second.place) return true;
  const Needed need = needed(accessor_of(first), accessor_of(second), execution_.is_strict);
  if (need == Needed::Xb) return executes_before(a, b);
  // An access that any lane may make is where each lane arrives to issue it.
  const auto places = [&](const EventId& id) {
    return execution_[id].by_any_lane ? std::span(issue_of(execution_, execution_[id]).before).subspan(1)
                                      : std::span(&id, 1);
  };
  const Relation& hb = happens_before(first.space);
  return std::ranges::all_of(places(a), [&](EventId from) {
    const EventSet later = need == Needed::Fence ? past_fences(hb.only(from), first.space) : hb.closure(hb.only(from));
    return std::ranges::all_of(places(b), [&](EventId to) { return later[entry(to)]; });
  });
}

// An agent's write orders, for its bytes, what precedes and what follows it: any race is then with that write.
bool Axioms::is_overwritten_between(EventId a, EventId b) const {
  const EventSet later = xb_.closure(xb_.only(a));
  const EventSet earlier = xb_.closure(xb_.only(b), Direction::Backward);
  unsigned bytes = common_bytes(execution_[a], execution_[b]);
  for (size_t at = 0; at < execution_.events.size(); ++at) {
    const Event& event = execution_.events[at];
    if (later[at] && earlier[at] && event.agent != AgentKind::None && is_plain(event, EventKind::Write))
      bytes &= ~common_bytes(execution_[a], event);
  }
  return bytes == 0;
}

Lapse Axioms::lapse(EventId access) const {
  if (!execution_.is_asynchronous || !execution_[access].is_access() || execution_[access].space != Space::Shared)
    return Lapse::None;
  const Lapse of_block = lapse_of_block(access);
  return of_block != Lapse::None || !execution_.is_strict ? of_block : lapse_of_barrier(access);
}

Lapse Axioms::lapse_of_block(EventId access) const {
  const Event& event = execution_[access];
  const ObjectInfo& object = execution_.objects.at(event.object);
  const Grid& grid = execution_.grid_of(event.thread);
  if (!needs_running_block(object, grid, execution_.threads.at(event.thread).place)) return Lapse::None;
  const EventSet earlier = xb_.closure(xb_.only(access), Direction::Backward);
  const EventSet later = xb_.closure(xb_.only(access));
  const uint64_t threads = execution_.grid_of(grid.is_agent() ? grid.origin.issuer : event.thread).threads.volume();
  bool has_started = false;
  bool may_outlast = false;
  for (uint64_t rank = 0; rank < threads; ++rank) {
    const auto found = execution_.threads.find(make_id<ThreadId>(index(object.owner) + rank));
    const bool has_begun = found != execution_.threads.end();
    has_started = has_started || (has_begun && earlier[index(found->second.first_event)]);
    may_outlast =
        may_outlast || !has_begun || found->second.ending != Ending::Exited || later[index(found->second.last_event)];
  }
  if (!has_started) return Lapse::BlockNotStarted;
  return may_outlast ? Lapse::None : Lapse::BlockExited;
}

Lapse Axioms::lapse_of_barrier(EventId access) const {
  const Event& event = execution_[access];
  if (event.kind != EventKind::Write) return Lapse::None;
  if (!is_atomic(event.order) && event.barrier_use != BarrierUse::Inval) {
    const auto follows_barrier = [&](const auto& edge) {
      const BarrierUse use = execution_.events[edge.first].barrier_use;
      return edge.second == index(access) && (use == BarrierUse::Init || use == BarrierUse::Step);
    };
    const Relation& co = communication_[static_cast<size_t>(Space::Shared)].co;
    return std::ranges::any_of(co.edges(), follows_barrier) ? Lapse::BarrierOverwritten : Lapse::None;
  }
  if (event.barrier_use != BarrierUse::Step) return Lapse::None;
  const uint64_t old = execution_.events[index(access) - 1].value;
  if (!is_arrival(old, event.value) || phase_word::kPhase.of(old) == 0) return Lapse::None;
  const EventSet earlier = xb_.closure(xb_.only(access), Direction::Backward);
  for (size_t at = index(access) - 1; at-- > 0;) {
    const Event& test = execution_.events[at];
    if (!overlap(test, event)) continue;
    if (test.barrier_use == BarrierUse::Init) break;
    const bool has_passed = test.kind == EventKind::Read && test.barrier_use == BarrierUse::Step &&
                            !test.is_reduction && !execution_.events[at + 1].is_update;
    if (has_passed && earlier[at] && phase_word::kPhase.of(test.value) == phase_word::kPhase.of(old))
      return Lapse::None;
  }
  return Lapse::PhaseNotTested;
}

}  // namespace gpubmc
