// Explains a data race or a scope race: which two accesses conflict, and why nothing orders them. If values or barriers
// lead from one access to the other (causal_path.hpp), the causes are the places where that chain fails to synchronise
// (missing_synchronisation.cpp). If nothing does, the cause follows from where the two threads are.
#include <fmt/format.h>

#include <algorithm>

#include "report/explain/explain.hpp"
#include "report/explain/history.hpp"

namespace gpubmc::report {
namespace {

constexpr size_t kMaxCauses = 6;

// Of the barriers that order memory and that a thread has passed before an access: the last that it shared with the
// other thread, and the last since then that it did not.
struct PassedBarriers {
  const Event* last_together = nullptr;
  const Event* last_apart = nullptr;
};

PassedBarriers passed_barriers(const Execution& execution, EventId access, ThreadId other) {
  PassedBarriers passed;
  for (size_t i = index(access); i-- > 0 && passed.last_together == nullptr;) {
    const Event& event = execution.events[i];
    if (event.kind != EventKind::Depart || event.thread != execution[access].thread) continue;
    if (event.spaces == Spaces::None) continue;
    const auto& arrivals = execution.sync_points[index(event.sync_point)].before;
    if (std::ranges::any_of(arrivals, [&](EventId arrival) { return execution[arrival].thread == other; })) {
      passed.last_together = &event;
    } else if (passed.last_apart == nullptr) {
      passed.last_apart = &event;
    }
  }
  return passed;
}

Cause barrier_without(const Narrator& narrator, const Options& options, const Event& barrier, const Event& absent) {
  const ThreadState& state = narrator.execution().threads.at(absent.thread);
  const bool exited = state.ending == Ending::Exited && &narrator.execution()[state.last_event] < &barrier;
  const std::string thread = narrator.thread(absent).text;
  if (exited && options.allow_early_exit) {
    return {"early-exit",
            fmt::format("{} exited before this barrier; under --allow-early-exit the barrier completes without it, and "
                        "orders nothing that it did",
                        thread),
            narrator.stack(barrier)};
  }
  return {"not-a-member", fmt::format("{} takes no part in this barrier, which orders only its members", thread),
          narrator.stack(barrier)};
}

Cause no_barrier(const Narrator& narrator, const Event& first, const Event& second, const Event* last_together) {
  Cause cause{"no-barrier", "the threads are in one block, and no barrier lies between the two accesses"};
  if (last_together != nullptr) {
    cause.text += ": both come after this one";
    cause.stack = narrator.stack(*last_together);
  } else if (first.place.warp == second.place.warp) {
    cause.text += "; even the threads of a warp do not run in lock-step";
  }
  return cause;
}

// No value and no barrier leads from one access to the other, so the cause names the means that could have ordered two
// threads in these places: a wait for a launch, an atomic signal between blocks, or a barrier within one.
Cause cause_without_path(const Narrator& narrator, const Options& options, const Finding& race) {
  const Execution& execution = narrator.execution();
  const Event& first = execution[race.events[0]];
  const Event& second = execution[race.events[1]];
  const Grid& one = execution.grid_of(first.thread);
  const Grid& two = execution.grid_of(second.thread);
  if (!one.on_device && !two.on_device) {
    return {"no-synchronisation", "no barrier, lock, join or atomic signal lies between the two accesses"};
  }
  if (one.on_device != two.on_device) {
    return {"host-and-device",
            "a launch does not wait for its kernel, and no synchronising call lies between the accesses"};
  }
  if (one.launch() != two.launch()) {
    return {"different-launches", "the two launches may run at the same time: no stream, event or wait orders them"};
  }
  if (distance(first.place, second.place) == Scope::Cluster) {
    return {"different-blocks",
            "the threads are in different blocks of a cluster, and no barrier of the cluster or signal lies between "
            "the two accesses"};
  }
  if (first.place.block != second.place.block) {
    return {"different-blocks",
            "the threads are in different blocks, which no barrier orders, and no atomic signal passes from one "
            "access to the other"};
  }
  const PassedBarriers passed = passed_barriers(execution, origin_of(execution, race.events[1]),
                                                execution[origin_of(execution, race.events[0])].thread);
  if (passed.last_apart != nullptr) return barrier_without(narrator, options, *passed.last_apart, first);
  return no_barrier(narrator, first, second, passed.last_together);
}

bool has_operation(const Execution& execution, const Finding& race) {
  return std::ranges::any_of(race.events, [&](EventId id) { return is_operation(execution[id].agent); });
}

// What is amiss in the use of agents or split barriers. `links` are those that fail on the path.
std::vector<Cause> asynchronous_causes(const Narrator& narrator, const Axioms& axioms, const Finding& race,
                                       const std::vector<Cause>& links) {
  const bool has_failing_link = std::ranges::any_of(links, [](const Cause& link) {
    return link.code == "no-release" || link.code == "no-acquire" || link.code == "narrow-scope" ||
           link.code == "no-init-fence";
  });
  const Execution& execution = narrator.execution();
  const auto is_barriers = [&](EventId id) { return execution[id].barrier_use != BarrierUse::None; };
  if (has_operation(execution, race) && std::ranges::none_of(race.events, is_barriers))
    return diagnose_agents(narrator, axioms, race, has_failing_link);
  std::optional<Cause> cause = relies_on_completion(narrator, axioms, race);
  if (cause && cause->code == "no-release") return {*cause};
  std::vector<Cause> causes;
  if (cause && !has_failing_link) causes.push_back(*cause);
  if (has_failing_link || std::ranges::any_of(race.events, is_barriers)) return causes;
  cause = early_arrival(narrator, axioms, race);
  if (!cause) cause = stale_wait(narrator, race);
  if (cause) causes.insert(causes.begin(), *cause);
  return causes;
}

std::vector<Cause> failing_links(const Narrator& narrator, const CausalPath& path, const Event& first) {
  std::vector<Cause> links;
  for (const UnorderedHop& hop : path.unordered) {
    for (const Cause& lack : diagnose_hop(narrator, hop, first)) {
      links.push_back(lack);
      if (std::optional<Cause> fence = misplaced_fence(narrator, path, hop, lack)) links.push_back(std::move(*fence));
    }
  }
  return links;
}

std::vector<Cause> causes_of(const Narrator& narrator, const Options& options, const Axioms& axioms,
                             const Finding& race, const CausalPath& path) {
  const Event& first = narrator.execution()[race.events[0]];
  const Event& second = narrator.execution()[race.events[1]];
  std::vector<Cause> causes;
  const auto add = [&](const Cause& cause) {
    const auto repeats = [&](const Cause& known) { return known.code == cause.code && known.stack == cause.stack; };
    if (causes.size() < kMaxCauses && std::ranges::none_of(causes, repeats)) causes.push_back(cause);
  };
  if (race.kind == FindingKind::ScopeRace) {
    for (const size_t i : {0, 1}) {
      if (const auto cause = narrow_scope(narrator, race.events[i], race.events[1 - i])) add(*cause);
    }
    return causes;
  }
  if (must_precede(narrator.execution(), second, first)) {
    return {{"non-coherent",
             "this load goes through the read-only cache, which may keep a value from before the write until the "
             "launch ends; no barrier or fence changes that",
             narrator.stack(second)}};
  }
  if (is_atomic(first.order) && is_atomic(second.order)) {
    add({"different-extents",
         fmt::format("both accesses are atomic, but that protects only accesses to the very same bytes: one covers {} "
                     "at offset {}, the other {} at offset {}",
                     counted(first.size, "byte"), first.offset, counted(second.size, "byte"), second.offset)});
  }
  if (std::optional<Cause> cause = missing_grid_wait(narrator, race)) return {*cause};
  std::vector<Cause> links = failing_links(narrator, path, first);
  if (narrator.execution().is_asynchronous) {
    if (std::vector<Cause> own = asynchronous_causes(narrator, axioms, race, links); !own.empty())
      links = std::move(own);
  }
  if (links.empty()) add(cause_without_path(narrator, options, race));
  std::ranges::for_each(links, add);
  return causes;
}

std::vector<std::string> hints_for(const Event& first, const Event& second) {
  const auto is_plain = [](const Event& event) { return !is_atomic(event.order); };
  const auto is_volatile = [&](const Event& event) { return is_plain(event) && event.is_volatile; };
  if (is_volatile(first) || is_volatile(second)) {
    return {"volatile is not atomic in the language; --volatile relaxed takes it as a relaxed atomic, as PTX does"};
  }
  const auto sets_barrier = [](const Event& event) {
    return event.barrier_use == BarrierUse::Init || event.barrier_use == BarrierUse::Inval;
  };
  if (sets_barrier(first) || sets_barrier(second))
    return {"initialising or invalidating a barrier is a plain write, which must be ordered with every use of it"};
  if (is_plain(first) != is_plain(second)) return {"an atomic access races with one that is not atomic"};
  if (is_plain(first) && first.kind == second.kind && same_extent(first, second) && first.value == second.value) {
    return {"two writes race even when they write the same value; --allow-equal-writes lets them"};
  }
  return {};
}

}  // namespace

Explanation explain_race(const Narrator& narrator, const Options& options, const Axioms& axioms, const Finding& race,
                         const CausalPath& path) {
  const Event& first = narrator.execution()[race.events[0]];
  const Event& second = narrator.execution()[race.events[1]];
  Explanation result{.message = fmt::format("{} race on {}", race.kind == FindingKind::DataRace ? "data" : "scope",
                                            narrator.element(second.size < first.size ? second : first)),
                     .sites = {narrator.step(race.events[0]), narrator.step(race.events[1])},
                     .causes = causes_of(narrator, options, axioms, race, path),
                     .hints = hints_for(first, second)};
  const bool is_on_data = first.barrier_use == BarrierUse::None && second.barrier_use == BarrierUse::None;
  if (is_on_data && has_operation(narrator.execution(), race)) result.message += ": " + summary_of_race(narrator, race);
  if (std::optional<Cause> cause = withdrawn_concession(narrator, axioms, race)) result.causes.push_back(*cause);
  return result;
}

}  // namespace gpubmc::report
