// The slips with split barriers and dependent launches that leave two accesses unordered, whoever makes them.
#include <fmt/format.h>

#include <algorithm>

#include "report/explain/barrier_states.hpp"
#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

bool is_arrival(const Execution& execution, const Event& event) {
  return is_barrier_step(event) && effect_of(execution, event).arrivals > 0;
}

// The thread's last test that passed before the event.
EventId last_wait(const Execution& execution, EventId before) {
  return last_before(execution, before, [&](const Event& event) {
    return event.thread == execution[before].thread && is_passed_test(execution, event);
  });
}

// The thread that acts for a warp at a numbered barrier is its first lane, so that one's steps count for the others.
bool acts_for(const Narrator& narrator, const Event& event, const Event& access) {
  return event.thread == access.thread ||
         (!is_by_agent(event) && event.place == access.place && event.barrier_use == BarrierUse::BuiltinStep &&
          narrator.arriving_unit(event) == "warp");
}

}  // namespace

// The access follows an arrival of its own thread with no wait between, and the other access has waited for that.
std::optional<Cause> early_arrival(const Narrator& narrator, const Axioms& axioms, const Finding& race) {
  const Execution& execution = narrator.execution();
  for (const size_t side : {0, 1}) {
    const Event& access = execution[race.events[side]];
    if (is_by_agent(access) || access.barrier_use != BarrierUse::None) continue;
    const EventSet own_past = executed_before(execution, axioms, race.events[side]);
    const EventId last = last_before(execution, race.events[side], [&](const Event& event) {
      const bool leaves_barrier =
          event.kind == EventKind::Depart && event.spaces != Spaces::None &&
          execution.sync_points[index(event.sync_point)].before.size() > narrator.code().warp_size;
      return acts_for(narrator, event, access) &&
             (is_arrival(execution, event) || is_passed_test(execution, event) || leaves_barrier);
    });
    EventId arrival = last != kNoEvent && is_barrier_step(execution[last]) ? last : kNoEvent;
    const EventSet earlier = executed_before(execution, axioms, origin_of(execution, race.events[1 - side]));
    // A lane may run ahead of the one that arrives for its warp.
    if (const EventId next = first_after(
            execution, race.events[side],
            [&](const Event& event) { return acts_for(narrator, event, access) && is_arrival(execution, event); });
        next != kNoEvent && execution[next].thread != access.thread && earlier[index(next)] && !own_past[index(next)])
      arrival = next;
    if (arrival == kNoEvent || !earlier[index(arrival)]) continue;
    return Cause{"arrives-too-early",
                 fmt::format("this {} lets the other side go on, and {} {} only after it", narrator.noun(arrival),
                             narrator.thread(access).text, access.kind == EventKind::Write ? "writes" : "reads"),
                 narrator.stack(execution[arrival]), arrival};
  }
  return std::nullopt;
}

// One thread waits at a barrier at which the other arrives after its access, but is let through by an earlier phase.
std::optional<Cause> stale_wait(const Narrator& narrator, const Finding& race) {
  const Execution& execution = narrator.execution();
  std::optional<Cause> found;
  for (const size_t side : {0, 1}) {
    const EventId wait = last_wait(execution, origin_of(execution, race.events[side]));
    if (wait == kNoEvent || execution[wait].barrier_use != BarrierUse::Step) continue;
    const Event& test = execution[wait];
    const uint32_t seen = phase_seen(test);
    const bool repeats = last_before(execution, wait, [&](const Event& event) {
                           return event.thread == test.thread && event.site == test.site && same_extent(event, test) &&
                                  is_passed_test(execution, event) && phase_seen(event) == seen;
                         }) != kNoEvent;
    const EventId other = origin_of(execution, race.events[1 - side]);
    const EventId arrival = first_after(execution, other, [&](const Event& event) {
      return event.thread == execution[other].thread && is_arrival(execution, event) && same_extent(event, test);
    });
    const bool is_for_later = arrival != kNoEvent && effect_of(execution, execution[arrival]).phase >= seen;
    if (!repeats && !(is_for_later && seen == 0)) continue;
    const std::string barrier = narrator.barrier(test);
    found = Cause{"wrong-phase",
                  seen == 0 ? fmt::format("this wait is satisfied before any phase of {} has completed", barrier)
                            : fmt::format("this wait is satisfied by phase {} of {}, as the one before it was",
                                          seen - 1, barrier),
                  narrator.stack(test), wait};
    found->text += fmt::format(", and the other access belongs to phase {}: it tests the wrong parity", seen);
    if (repeats) break;
  }
  return found;
}

// The signal of an agent publishes that agent's accesses, and not what its issuer did before.
std::optional<Cause> relies_on_completion(const Narrator& narrator, const Axioms& axioms, const Finding& race) {
  const Execution& execution = narrator.execution();
  const Event& first = execution[race.events[0]];
  if (is_by_agent(first)) return std::nullopt;
  const Relation& hb = axioms.happens_before(first.space);
  const EventSet after = hb.closure(hb.only(race.events[0]));
  const EventSet before = executed_before(execution, axioms, race.events[1]);
  const EventId signal = first_after(execution, race.events[0], [&](const Event& event) {
    return is_by_agent(event) && is_barrier_step(event) && before[index(id_of(execution, event))] &&
           after[index(issue_of(execution, event.thread))];
  });
  if (signal == kNoEvent) return std::nullopt;
  const Event& event = execution[signal];
  if (!is_operation(event.agent)) {
    return Cause{"no-release",
                 "this arrival is relaxed, and the fence before it publishes only the initialisation of barriers",
                 narrator.stack(event), signal};
  }
  return Cause{"completion-publishes-only-itself",
               fmt::format("the completion of this operation publishes only what was copied, and not what {} did "
                           "before issuing it",
                           narrator.thread(first).text),
               narrator.stack(event), signal};
}

std::optional<Cause> missing_grid_wait(const Narrator& narrator, const Finding& race) {
  const Execution& execution = narrator.execution();
  for (const size_t side : {0, 1}) {
    const EventId own = origin_of(execution, race.events[side]);
    const Event& access = execution[own];
    const ThreadId other = execution[race.events[1 - side]].thread;
    const Grid& grid = execution.grid_of(access.thread);
    if (grid.predecessor == 0 || !execution.grid_of(other).on_device) continue;
    const auto joins_predecessor = [&](const Event& event) {
      if (event.thread != access.thread || event.kind != EventKind::Join || event.sync_point == kNone<SyncPointId>)
        return false;
      return std::ranges::any_of(execution.sync_points[index(event.sync_point)].before,
                                 [&](EventId end) { return index(execution[end].thread) == grid.predecessor; });
    };
    const auto place_of = [&](ThreadId thread) {
      return std::ranges::find(execution.grids, launch_of(execution, thread), &Grid::first);
    };
    if (place_of(other) >= place_of(access.thread) || last_before(execution, own, joins_predecessor) != kNoEvent)
      continue;
    return Cause{"no-grid-dependency-wait",
                 "this kernel is launched to overlap the one before it, and makes the access before any "
                 "`griddepcontrol.wait` (`cudaGridDependencySynchronize`); the other's trigger publishes nothing",
                 narrator.stack(access)};
  }
  return std::nullopt;
}

}  // namespace gpubmc::report
