// Orders, scopes and fences change no value and no branch, so under other edits the execution is kept and only its
// events are relabelled. An added barrier adds edges between the points at which the threads pass it, and coverage.hpp
// gives those of waits. The plain axioms then judge only the events that the finding depends on, which is a prefix of
// an execution and is quicker to judge.
#include "repair/counterexample.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/model/barriers.hpp"
#include "core/model/fence_orders.hpp"
#include "repair/coverage.hpp"

namespace gpubmc::repair {
namespace {

class Relabelling {
 public:
  Relabelling(const Candidates& candidates, const Options& options, const Trace& trace, const std::vector<Slot>& before,
              std::vector<Slot> after)
      : candidates_(candidates),
        options_(options),
        trace_(trace),
        old_(*trace.execution),
        before_(before),
        after_(std::move(after)),
        coverage_(coverage_under(candidates, trace, before, after_)),
        is_needed_(old_.events.size()) {}

  // False if the execution does not tell what the edited program would do.
  bool build(const std::vector<EventId>& seeds) {
    for (const EventId seed : seeds) need(seed);
    for (size_t next = 0; next < needed_.size();) {
      if (!add_predecessors(needed_[next++])) return false;
    }
    std::ranges::sort(needed_);
    std::vector<Event> events = relabelled_events(seeds);
    if (old_.is_asynchronous && !put_in_order(events)) return false;
    rename(events);
    return true;
  }

  EventId renamed(EventId id) const { return id == kNone<EventId> ? id : names_[index(id)]; }

  bool adds_barrier() const { return !barrier_instances_.empty(); }

  Execution result;

 private:
  // Leaves out of `needed_` the markers and accesses that order nothing, which are most of the events.
  std::vector<Event> relabelled_events(const std::vector<EventId>& seeds) {
    std::unordered_set<EventId> named(seeds.begin(), seeds.end());
    for (const SyncPoint& sync_point : result.sync_points)
      named.insert(sync_point.before.begin(), sync_point.before.end());
    std::map<ThreadId, Scope> ambient;
    std::vector<Event> events;
    for (const EventId id : std::exchange(needed_, {})) {
      Event event = old_[id];
      const auto joined = joins_.find(id);
      event.sync_point = joined == joins_.end() ? kNone<SyncPointId> : joined->second;
      if (const auto wait = coverage_.find(id); wait != coverage_.end()) {
        event.kind = EventKind::Await;
        event.queue = wait->second.queue;
        event.awaited = wait->second.awaited;
      } else if (has_slot(event) &&
                 (event.is_access() || event.kind == EventKind::Fence || event.kind == EventKind::ProxyFence)) {
        relabel(event, id, ambient.try_emplace(event.thread, Scope::System).first->second);
      }
      const bool is_inert = event.is_access() ? !is_atomic(event.order) && trace_.unwritten.contains(event.object)
                                              : event.kind == EventKind::Fence && event.order == Order::Relaxed;
      if (is_inert && event.sync_point == kNone<SyncPointId> && !named.contains(id)) continue;
      if (needs_leading_fence(event)) {
        events.push_back({.order = Order::SeqCst, .scope = event.scope, .thread = event.thread, .place = event.place});
        needed_.push_back(id);
      }
      if (options_.rules().seq_cst_fences_synchronise && event.is_access())
        event.order = std::min(event.order, Order::AcqRel);
      events.push_back(event);
      needed_.push_back(id);
    }
    name_by_position();
    return events;
  }

  // See core/ir/as_ptx.hpp. The fence shares the access's old id, which stays the name of the access.
  bool needs_leading_fence(const Event& event) const {
    if (!options_.rules().seq_cst_fences_synchronise || !event.is_access() || event.is_update || !has_slot(event))
      return false;
    const Slot& slot = after_[candidates_.number(event.site)];
    return slot.mode.order == Order::SeqCst ||
           (slot.op == Op::CompareExchange && slot.mode.failure_order == Order::SeqCst);
  }

  void name_by_position() {
    names_.assign(old_.events.size(), kNone<EventId>);
    for (size_t at = 0; at < needed_.size(); ++at) names_[index(needed_[at])] = make_id<EventId>(at);
  }

  // The axioms for agents take the events in an order that extends `xb`, which new edges may run against. False if
  // there is no such order.
  bool put_in_order(std::vector<Event>& events) {
    const size_t points = result.sync_points.size();
    // The points come first, so that none holds back an event and parts a read-modify-write.
    const auto node = [&](EventId old) { return points + index(renamed(old)); };
    Relation xb(points + events.size());
    std::unordered_map<ThreadId, size_t> last;
    std::vector<size_t> writes;
    for (size_t at = 0; at < events.size(); ++at) {
      const Event& event = events[at];
      const auto [previous, is_first] = last.try_emplace(event.thread, points + at);
      if (!is_first) xb.add(std::exchange(previous->second, points + at), points + at);
      if (event.sync_point != kNone<SyncPointId>) xb.add(index(event.sync_point), points + at);
      if (event.kind == EventKind::Write) writes.push_back(at);
      for (unsigned byte = 0; event.kind == EventKind::Read && byte < event.size; ++byte) {
        const EventId source = event.sources[byte];
        if (source != kInitialValue && (byte == 0 || source != event.sources[byte - 1]))
          xb.add(node(source), points + at);
      }
    }
    for (size_t point = 0; point < points; ++point) {
      for (const EventId before : result.sync_points[point].before) xb.add(node(before), point);
      for (const EventId before : result.sync_points[point].outlasted) xb.add(node(before), point);
    }
    const std::vector<uint32_t> order = xb.topological_order();
    if (order.size() != points + events.size()) return false;
    // Ids break ties in `co`, and they are about to change.
    std::ranges::stable_sort(writes, {}, [&](size_t at) { return events[at].rank; });
    for (size_t rank = 0; rank < writes.size(); ++rank) events[writes[rank]].rank = static_cast<uint32_t>(rank);
    const std::vector<Event> unsorted = std::exchange(events, {});
    const std::vector<EventId> ids = std::exchange(needed_, {});
    for (const uint32_t next : order) {
      if (next < points) continue;
      events.push_back(unsorted[next - points]);
      needed_.push_back(ids[next - points]);
    }
    name_by_position();
    return true;
  }

  void rename(std::vector<Event>& events) {
    for (size_t at = 0; at < events.size(); ++at) {
      Event& event = events[at];
      for (unsigned byte = 0; event.kind == EventKind::Read && byte < event.size; ++byte)
        event.sources[byte] = renamed(event.sources[byte]);
      const auto id = make_id<EventId>(at);
      const auto [state, is_new] = result.threads.try_emplace(event.thread);
      if (is_new) {
        const ThreadState& old = old_.threads.at(event.thread);
        state->second = {.grid = old.grid, .place = old.place, .first_event = id};
      }
      state->second.last_event = id;
      if (event.kind == EventKind::End) state->second.ending = Ending::Exited;
    }
    for (SyncPoint& sync_point : result.sync_points) {
      for (EventId& arrival : sync_point.before) arrival = renamed(arrival);
      for (EventId& end : sync_point.outlasted) end = renamed(end);
    }
    result.events = std::move(events);
    result.grids = old_.grids;
    result.is_asynchronous = old_.is_asynchronous;
    result.is_strict = old_.is_strict;
    if (old_.is_asynchronous) result.objects = old_.objects;
  }

  bool has_slot(const Event& event) const {
    return candidates_.is_slot(event.site) && event.kind != EventKind::Start && event.kind != EventKind::End;
  }

  bool add_wait(EventId id, const SyncPoint& ends) {
    if (ends.before.empty()) return true;
    for (const auto* list : {&ends.before, &ends.outlasted}) {
      if (std::ranges::count(*list, kNone<EventId>) != 0) return false;
      for (const EventId end : *list) need(end);
    }
    joins_[id] = make_id<SyncPointId>(result.sync_points.size());
    result.sync_points.push_back(ends);
    return true;
  }

  void need(EventId id) {
    if (id == kNone<EventId> || is_needed_[index(id)]) return;
    is_needed_[index(id)] = true;
    needed_.push_back(id);
  }

  bool is_update(EventId read) const {
    return index(read) + 1 < old_.events.size() && old_.events[index(read) + 1].is_update;
  }

  bool add_predecessors(EventId id) {
    const Event& event = old_[id];
    need(trace_.previous[index(id)]);
    if (event.kind == EventKind::Read) {
      for (unsigned byte = 0; byte < event.size; ++byte) need(event.sources[byte]);
      if (is_update(id)) need(make_id<EventId>(index(id) + 1));
    }
    if (const auto wait = coverage_.find(id); wait != coverage_.end()) return add_wait(id, wait->second.ends);
    if (!has_slot(event)) return keep_sync_point(id, std::nullopt);
    const Slot& was = before_[candidates_.number(event.site)];
    const Slot& slot = after_[candidates_.number(event.site)];
    if (slot.is_half_of_update && is_atomic(slot.mode.order) && !is_atomic(was.mode.order)) return false;
    // An init fence or a wait for a grid that is added has edges which the execution does not show. If one is taken
    // away, its edges stay, and the finding is all the more real.
    if (slot.queue == Queue::Inits && slot.commits && !was.commits) return false;
    if (slot.op == Op::Join && slot.tightness > was.tightness && old_.grid_of(event.thread).predecessor != 0)
      return false;
    if (event.kind == EventKind::Arrive) return true;
    if (!slot.is_optional_barrier || slot.extent == was.extent)
      return keep_sync_point(id, slot.mode.spaces != was.mode.spaces ? std::optional(slot.mode.spaces) : std::nullopt);
    return slot.extent == BarrierExtent::None ||
           (slot.extent != BarrierExtent::AsWritten && add_barrier_instance(id, slot));
  }

  bool keep_sync_point(EventId id, std::optional<Spaces> spaces) {
    const SyncPointId sync_point = old_[id].sync_point;
    if (sync_point == kNone<SyncPointId>) return true;
    const auto [known, is_new] = kept_.try_emplace(sync_point, make_id<SyncPointId>(result.sync_points.size()));
    if (is_new) {
      SyncPoint& copy = result.sync_points.emplace_back(old_.sync_points[index(sync_point)]);
      copy.spaces = spaces.value_or(copy.spaces);
      for (const EventId arrival : copy.before) need(arrival);
      for (const EventId end : copy.outlasted) need(end);
    }
    joins_[id] = known->second;
    return true;
  }

  // The k-th passages of the participants form one instance of the new barrier. If in truth they are different
  // instances, or a thread of the block exits without one, the barrier diverges, which is a finding too. That argument
  // fails for a warp's barrier, which could match one at another place, so a missing passage there gives false.
  bool add_barrier_instance(EventId id, const Slot& slot) {
    const Event& event = old_[id];
    const std::vector<EventId>& own = trace_.passages.at({event.thread, event.site});
    const size_t count = std::ranges::lower_bound(own, id) - own.begin();
    const bool is_warp = slot.extent == BarrierExtent::Warp;
    const auto [known, is_new] =
        barrier_instances_.try_emplace({event.site, is_warp ? event.place.warp : event.place.block, count},
                                       make_id<SyncPointId>(result.sync_points.size()));
    joins_[id] = known->second;
    if (!is_new) return true;
    const Grid& grid = old_.grid_of(event.thread);
    if (!grid.on_device) return false;
    SyncPoint sync_point{.spaces = slot.mode.spaces};
    for (const ThreadId mate : participants_of(grid, event.thread, is_warp ? Participants::Warp : Participants::Block,
                                               UINT64_MAX, candidates_.code.warp_size)) {
      const auto passages = trace_.passages.find({mate, event.site});
      if (passages != trace_.passages.end() && count < passages->second.size()) {
        sync_point.before.push_back(trace_.previous[index(passages->second[count])]);
        need(sync_point.before.back());
        continue;
      }
      const auto state = old_.threads.find(mate);
      if (is_warp || state == old_.threads.end() || state->second.ending != Ending::Exited) return false;
      need(state->second.last_event);
    }
    result.sync_points.push_back(std::move(sync_point));
    return true;
  }

  void relabel(Event& event, EventId id, Scope& ambient) const {
    const Slot& slot = after_[candidates_.number(event.site)];
    if (slot.op == Op::SetScope) ambient = slot.mode.scope;
    if (slot.op == Op::ProxyFence) {
      const bool is_absent = slot.mode.spaces == Spaces::None;
      event.kind = is_absent ? EventKind::Fence : EventKind::ProxyFence;
      event.order = is_absent ? Order::Relaxed : Order::Plain;
      event.spaces = slot.mode.spaces;
    }
    if (slot.is_optional_barrier || (slot.op != Op::Fence && !is_access(slot.op))) return;
    const bool failed = slot.op == Op::CompareExchange && event.kind == EventKind::Read && !is_update(id);
    event.order = failed ? slot.mode.failure_order : slot.mode.order;
    const bool was_leading_fence = event.kind == EventKind::Fence && is_access(slot.op);
    if ((slot.op == Op::Test && event.is_reduction) || was_leading_fence) event.order = Order::Relaxed;
    event.scope = options_.effective(slot.mode.scope == Scope::Ambient ? ambient : slot.mode.scope);
    if (event.kind == EventKind::Fence) event.spaces = slot.mode.spaces;
    if (!event.is_access()) return;
    event.spaces = slot.mode.spaces_at(event.space);
    event.is_non_coherent = slot.mode.is_non_coherent;
  }

  const Candidates& candidates_;
  const Options& options_;
  const Trace& trace_;
  const Execution& old_;
  const std::vector<Slot>& before_;
  std::vector<Slot> after_;
  std::unordered_map<EventId, Coverage> coverage_;
  std::vector<bool> is_needed_;
  std::vector<EventId> needed_;
  std::vector<EventId> names_;  // in `result`, by the old ids
  std::unordered_map<EventId, SyncPointId> joins_;
  std::unordered_map<SyncPointId, SyncPointId> kept_;
  std::map<std::tuple<SiteId, uint32_t, size_t>, SyncPointId> barrier_instances_;
};

// A new barrier passes dependencies on, so where loads are buffered it may make thin air.
bool survives_under_ptx(Relabelling& edited, Finding finding, const Options& options) {
  if (edited.adds_barrier() && !Axioms(edited.result).causality().acyclic()) return false;
  for (EventId& event : finding.events) event = edited.renamed(event);
  if (is_race(finding.kind))
    finding.kind = conflict(edited.result[finding.events[0]], edited.result[finding.events[1]]).value_or(finding.kind);
  return options.kinds.has(finding.kind) && order_fences(edited.result, {&finding, 1}, Budget()) == Search::Found;
}

constexpr size_t kLongExecution = 5000;

std::unordered_set<ObjectId> unwritten_objects(const Execution& execution) {
  std::unordered_set<ObjectId> objects;
  for (const auto& [object, info] : execution.objects) objects.insert(object);
  for (const Event& event : execution.events) {
    if (event.kind == EventKind::Write) objects.erase(event.object);
  }
  return objects;
}

}  // namespace

Trace::Trace(const Candidates& candidates, std::shared_ptr<const Execution> traced)
    : execution(std::move(traced)), unwritten(unwritten_objects(*execution)) {
  std::unordered_map<ThreadId, EventId> last;
  for (size_t at = 0; at < execution->events.size(); ++at) {
    const Event& event = execution->events[at];
    const auto id = make_id<EventId>(at);
    EventId& latest = last.try_emplace(event.thread, kNone<EventId>).first->second;
    previous.push_back(latest);
    // Only seq_cst could tell that a read which no edit touches, or an access to a thread's own stack, is left out.
    const auto object = event.is_access() ? execution->objects.find(event.object) : execution->objects.end();
    const bool is_own = object != execution->objects.end() && object->second.storage == Storage::Stack &&
                        object->second.owner != kNone<ThreadId>;
    const bool is_idle_read =
        event.kind == EventKind::Read && !is_atomic(event.order) && !candidates.is_slot(event.site);
    if (execution->events.size() < kLongExecution || !(is_own || is_idle_read)) latest = id;
    const bool passes = event.kind == EventKind::Fence || event.kind == EventKind::Depart;
    if (passes && candidates.is_slot(event.site) && candidates.slot(event.site).is_optional_barrier)
      passages[{event.thread, event.site}].push_back(id);
    const bool is_marker = event.kind == EventKind::Fence && candidates.is_slot(event.site);
    const bool is_queued = event.kind == EventKind::Issue || event.kind == EventKind::Await;
    const Queue queue = is_marker ? candidates.slot(event.site).queue : is_queued ? event.queue : Queue::None;
    if (is_waited(queue) && event.agent == AgentKind::None) queue_events[static_cast<size_t>(queue)].push_back(id);
    if (event.kind == EventKind::End && event.agent != AgentKind::None)
      ends[issue_of(*execution, event).before[0]] = id;
  }
}

Counterexample::Counterexample(const Candidates& candidates, const Options& options, std::shared_ptr<const Trace> trace,
                               Finding finding, const Assignment& assignment)
    : candidates_(candidates),
      options_(options),
      trace_(std::move(trace)),
      finding_(std::move(finding)),
      assignment_(assignment),
      slots_(candidates.slots_under(assignment)),
      seeds_(finding_.events) {
  if (seeds_.empty()) seed();
  if (finding_.lapse != Lapse::BlockExited) return;
  const Execution& execution = *trace_->execution;
  const ThreadId owner = execution.objects.at(execution[finding_.events[0]].object).owner;
  for (const auto& [thread, state] : execution.threads) {
    if (state.place.block == index(owner) && !execution.grid_of(thread).is_agent()) seeds_.push_back(state.last_event);
  }
}

// Chooses the events that a finding without events of its own depends on. A hang or a deadlock depends on every thread,
// since any might end it; the other findings depend only on the threads that they name.
void Counterexample::seed() {
  const Execution& execution = *trace_->execution;
  std::vector<ThreadId> threads = finding_.threads;
  const auto cannot_resume = [&](ThreadId thread) {
    const ThreadState& state = execution.threads.at(thread);
    return state.ending == Ending::Exited ||
           (state.ending == Ending::AtBarrier && state.arrival.participants == Participants::Block);
  };
  const bool is_local = threads.size() == 2 && std::ranges::all_of(threads, cannot_resume);
  if (finding_.kind == FindingKind::Hang || (finding_.kind == FindingKind::BarrierDivergence && !is_local)) {
    threads.clear();
    for (const auto& [thread, state] : execution.threads) threads.push_back(thread);
  }
  std::set<SiteId> barriers;
  for (const ThreadId thread : threads) {
    const ThreadState& state = execution.threads.at(thread);
    seeds_.push_back(state.last_event);
    if (state.ending == Ending::AtBarrier || state.ending == Ending::Joining) barriers.insert(state.site);
  }
  for (size_t edit_site = 0; edit_site < candidates_.edit_sites.size(); ++edit_site) {
    const auto is_awaited = [&](const Target& target) {
      return (target.fields & (kExtent | kPending)) != 0 && barriers.contains(target.slot);
    };
    if (std::ranges::any_of(candidates_.edit_sites[edit_site].targets, is_awaited)) premises_.push_back(edit_site);
  }
}

bool Counterexample::survives(const Assignment& assignment) const {
  const auto holds = [&](size_t edit_site) {
    const EditSite& barrier = candidates_.edit_sites[edit_site];
    return blocks_alike(barrier.strength(assignment[edit_site]), barrier.strength(assignment_[edit_site]));
  };
  if (!std::ranges::all_of(premises_, holds)) return false;
  Relabelling edited(candidates_, options_, *trace_, slots_, candidates_.slots_under(assignment));
  if (!edited.build(seeds_)) return false;
  if (options_.rules().seq_cst_fences_synchronise) return survives_under_ptx(edited, finding_, options_);
  const Axioms axioms(edited.result);
  if (finding_.lapse != Lapse::None) {
    if (axioms.lapse(edited.renamed(finding_.events[0])) == Lapse::None) return false;
  } else if (!finding_.events.empty()) {
    const EventId first = edited.renamed(finding_.events[0]);
    const EventId second = edited.renamed(finding_.events[1]);
    const std::optional<FindingKind> race = is_race(finding_.kind) ? axioms.race(first, second) : std::nullopt;
    if (is_race(finding_.kind) ? !race || !options_.kinds.has(*race) : !axioms.use_after_free(first, second))
      return false;
  }
  return !axioms.first_violated(options_.model);
}

}  // namespace gpubmc::repair
