// Explains why communication between two racing threads does not order their accesses. It compares an UnorderedHop with
// the definition of `sw`, and names each part that is missing: a release, an acquire, scopes that include each other,
// or fence flags that name the address space.
#include <fmt/format.h>

#include <algorithm>

#include "core/model/proxies.hpp"
#include "report/explain/barrier_states.hpp"
#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

Cause wrong_flags(const Narrator& narrator, EventId id, Space space) {
  const Event& event = narrator.execution()[id];
  const bool local = space == Space::Shared;
  return {
      "address-space",
      fmt::format("this {} orders {}, and the accesses are to {} memory: its flags lack CLK_{}_MEM_FENCE",
                  narrator.noun(id), describe(event.spaces), local ? "local" : "global", local ? "LOCAL" : "GLOBAL"),
      narrator.stack(event)};
}

// The signal lies in one address space and the accesses in the other.
Cause other_space(const Narrator& narrator, EventId id, Space signal) {
  const Event& event = narrator.execution()[id];
  const bool local = signal == Space::Shared;
  return {"address-space",
          fmt::format("the signal is in {} memory and the accesses are to {} memory: {}", local ? "local" : "global",
                      local ? "global" : "local",
                      event.kind == EventKind::Fence
                          ? "this fence must have the flags of both"
                          : "an atomic that is not seq_cst synchronises only its own address space"),
          narrator.stack(event)};
}

Cause diagnose_barrier(const Narrator& narrator, const UnorderedHop& hop, Space space) {
  const Execution& execution = narrator.execution();
  EventId blamed = hop.events[0];
  for (const EventId arrival : execution.sync_points[index(execution[hop.events[1]].sync_point)].before) {
    if (names(execution[blamed].spaces, space)) blamed = arrival;
  }
  if (execution[blamed].spaces != Spaces::None) return wrong_flags(narrator, blamed, space);
  if (execution.is_asynchronous &&
      narrator.code().warp_size >= execution.sync_points[index(execution[hop.events[1]].sync_point)].before.size()) {
    return {"orders-no-memory",
            "the lanes meet here between the accesses, but a matrix instruction, a shuffle or a vote orders no memory",
            narrator.stack(execution[blamed])};
  }
  return {"orders-no-memory",
          "the threads meet here between the accesses, but a shuffle, a vote or a barrier without fence flags orders "
          "no memory",
          narrator.stack(execution[blamed])};
}

// The events of one thread from `first` to `last` that pass the test.
template <class Test>
std::vector<EventId> select(const Execution& execution, EventId first, EventId last, Test test) {
  std::vector<EventId> found;
  for (size_t i = index(first); i <= index(last); ++i) {
    const Event& event = execution.events[i];
    if (event.thread == execution[first].thread && test(event)) found.push_back(make_id<EventId>(i));
  }
  return found;
}

// None if some candidate has the scope and address space to synchronise with `other`; else what the first one lacks.
std::optional<Cause> why_none_synchronises(const Narrator& narrator, const std::vector<EventId>& candidates,
                                           EventId other, Space space) {
  const auto fault = [&](EventId id) -> std::optional<Cause> {
    const Event& event = narrator.execution()[id];
    const Space through = narrator.execution()[other].space;
    if (event.kind == EventKind::Fence && !names(event.spaces, space)) return wrong_flags(narrator, id, space);
    if (!names(synchronised(event.spaces, through), space)) return other_space(narrator, id, through);
    return narrow_scope(narrator, id, other);
  };
  if (!std::ranges::all_of(candidates, [&](EventId id) { return fault(id).has_value(); })) return std::nullopt;
  return fault(candidates[0]);
}

Cause no_release(const Narrator& narrator, const UnorderedHop& hop, const Event& first) {
  const Execution& execution = narrator.execution();
  const EventId write = hop.events.front();
  const std::string lack = fmt::format("this {} signals {}, but it does not release", narrator.noun(write),
                                       narrator.thread(execution[hop.events.back()]).text);
  if (narrator.whole(hop.entry) == write && first.thread == execution[write].thread) {
    return {"no-release",
            lack +
                "; it is itself the first access, and a fence before it orders only what precedes the fence: give it "
                "release order, or make the second access atomic",
            narrator.stack(execution[write])};
  }
  const bool follows_barrier = execution[hop.entry].kind == EventKind::Depart;
  return {"no-release",
          fmt::format("{}, and no release fence lies between the {} and it", lack,
                      follows_barrier ? "barrier" : "first access"),
          narrator.stack(execution[write])};
}

std::optional<Cause> release_side(const Narrator& narrator, const UnorderedHop& hop, const Event& first) {
  const Space space = first.space;
  const Event& write = narrator.execution()[hop.events.front()];
  std::vector<EventId> candidates =
      select(narrator.execution(), hop.entry, hop.events.front(), [&](const Event& event) {
        return releases(event.order) &&
               (event.kind == EventKind::Fence || (event.kind == EventKind::Write && same_extent(event, write)));
      });
  std::ranges::reverse(candidates);
  if (!candidates.empty()) return why_none_synchronises(narrator, candidates, hop.events.back(), space);
  if (first.barrier_use == BarrierUse::Init && write.barrier_use == BarrierUse::BuiltinStep) {
    return Cause{"no-init-fence",
                 fmt::format("this {} is relaxed, and no `fence.mbarrier_init` lies between the initialisation and it",
                             narrator.noun(hop.events.front())),
                 narrator.stack(write)};
  }
  if (is_step(write.barrier_use)) {
    return Cause{"no-release",
                 fmt::format("this {} is relaxed, so it publishes nothing to {}", narrator.noun(hop.events.front()),
                             narrator.thread(narrator.execution()[hop.events.back()]).text),
                 narrator.stack(write)};
  }
  return no_release(narrator, hop, first);
}

std::optional<Cause> acquire_side(const Narrator& narrator, const UnorderedHop& hop, Space space) {
  const Execution& execution = narrator.execution();
  const Event& reached = execution[hop.events.back()];
  // At a split barrier it is the thread's next wait that is meant to acquire.
  const std::vector<EventId> waits = select(execution, hop.events.back(), hop.exit, [&](const Event& event) {
    return same_extent(event, reached) && is_passed_test(execution, event);
  });
  const EventId read_id = waits.empty() ? hop.events.back() : waits[0];
  const Event& read = execution[read_id];
  if (read.is_reduction && is_step(read.barrier_use)) {
    return Cause{
        "no-acquire",
        fmt::format(fmt::runtime(is_test(execution, read) ? "this {} fails, and only one that succeeds acquires"
                                                          : "this {} acquires nothing; only a wait for its phase does"),
                    narrator.noun(read_id)),
        narrator.stack(read)};
  }
  if (read.is_reduction) {
    return Cause{
        "no-acquire",
        fmt::format("this {} is a reduction, which acquires nothing even when a fence follows", narrator.noun(read_id)),
        narrator.stack(read)};
  }
  const std::vector<EventId> candidates = select(execution, read_id, hop.exit, [&](const Event& event) {
    return acquires(event.order) && (event.kind == EventKind::Fence || &event == &read);
  });
  if (!candidates.empty()) return why_none_synchronises(narrator, candidates, hop.events.front(), space);
  return Cause{"no-acquire",
               fmt::format("this {} sees the signal of {}, but it does not acquire, and no acquire fence lies between "
                           "it and the {}",
                           narrator.noun(read_id), narrator.thread(execution[hop.events.front()]).text,
                           execution[hop.exit].kind == EventKind::Arrive ? "barrier" : "second access"),
               narrator.stack(read)};
}

}  // namespace

std::optional<Cause> narrow_scope(const Narrator& narrator, EventId event, EventId other) {
  const Event& narrow = narrator.execution()[event];
  const Event& outsider = narrator.execution()[other];
  const Scope needed = distance(narrow.place, outsider.place);
  if (narrow.scope >= needed) return std::nullopt;
  return Cause{
      "narrow-scope",
      fmt::format("this {} has {} scope, and {} is {}: it needs {} scope", narrator.noun(event), name(narrow.scope),
                  narrator.thread(outsider).text, narrator.elsewhere(needed), name(needed)),
      narrator.stack(narrow)};
}

std::vector<Cause> diagnose_hop(const Narrator& narrator, const UnorderedHop& hop, const Event& first) {
  const Execution& execution = narrator.execution();
  const Space space = first.space;
  if (execution[hop.events[0]].kind == EventKind::Arrive && execution[hop.events[1]].kind == EventKind::Depart)
    return {diagnose_barrier(narrator, hop, space)};
  // A barrier cannot order its own initialisation.
  if (first.barrier_use != BarrierUse::None && overlap(first, execution[hop.events[0]])) return {};
  // The other hops lead through an agent, an exit or the frontend's own state, and were never meant to order anything.
  const auto is_signal = [&](EventId id) { return execution[id].is_access() && !narrator.is_hidden(execution[id]); };
  if (!std::ranges::all_of(hop.events, is_signal)) return {};
  for (const EventId id : hop.events) {
    if (is_atomic(execution[id].order)) continue;
    return {
        {"plain-signal",
         fmt::format("a value passes between the threads through this {}, but it is not atomic and so orders nothing",
                     narrator.noun(id)),
         narrator.stack(execution[id])}};
  }
  std::vector<Cause> causes;
  const auto add = [&](const std::optional<Cause>& cause) {
    if (cause) causes.push_back(*cause);
  };
  add(release_side(narrator, hop, first));
  // Only the two ends of a chain of steps of a barrier in shared memory need scopes that include each other.
  const Event& signal = execution[hop.events[0]];
  for (size_t i = 0; i < hop.events.size() && !is_shared_step(signal.barrier_use, signal.space); ++i)
    add(narrow_scope(narrator, hop.events[i], hop.events[i ^ 1]));
  add(acquire_side(narrator, hop, space));
  return causes;
}

}  // namespace gpubmc::report
