#include "solver/dpor/finding_checker.hpp"

#include <algorithm>

#include "core/model/final_states.hpp"
#include "solver/dpor/agent_races.hpp"
#include "solver/dpor/consistency.hpp"
#include "solver/dpor/polling_lanes.hpp"
#include "solver/dpor/witness.hpp"

namespace gpubmc::dpor {
namespace {

constexpr const char* kTooManyFenceOrders = "DPOR cannot try every order of the fences; use --engine smt";

bool checks_races(const Options& options) {
  return options.kinds.has(FindingKind::DataRace) || options.kinds.has(FindingKind::ScopeRace);
}

// The kind of race, if any, between two accesses to one location, one of them a write, that `hb` does not order.
std::optional<FindingKind> race(const Node& a, Order order, Scope scope, const Place& place) {
  if (!is_atomic(a.order) || !is_atomic(order)) return FindingKind::DataRace;
  if (!gpubmc::inclusive(a.scope, a.place, scope, place)) return FindingKind::ScopeRace;
  return std::nullopt;
}

// Calls `visit` on each event of a Spinning thread's last iteration that is an access, while it returns true.
template <class Visit>
bool for_each_idle_access(const Graph& graph, Index end, Visit visit) {
  uint64_t left = graph.step_of(end).idle_accesses();
  for (Index at = end; left > 0; at = graph[at].po) {
    if (graph[at].is_access() && !visit(at)) return false;
    if (graph[at].kind == Kind::Read) --left;
  }
  return true;
}

// A spinning thread is stuck if looking again cannot help: each read of its idle iteration sees the last write in `co`,
// apart from those that idle iterations themselves make.
bool is_stuck(const Graph& graph, Index end) {
  const auto only_waits = [&](Index write) {
    const Index last = graph.threads().last_of(graph[write].thread);
    return graph[last].ending == Ending::Spinning &&
           !for_each_idle_access(graph, last, [&](Index at) { return at != write; });
  };
  return !graph.step_of(end).idle_by_chance && for_each_idle_access(graph, end, [&](Index at) {
    if (graph[at].kind != Kind::Read) return true;
    Index later = graph.events().co_after(graph[at].location, graph[at].source);
    while (later != kNoEvent && only_waits(later)) later = graph[later].co_next;
    return later == kNoEvent;
  });
}

template <class Visit>
void for_each_thread(const Graph& graph, Visit visit) {
  for (uint32_t grid = 0; grid < graph.threads().started().size(); ++grid) {
    const StartedGrid& started = graph.threads().started()[grid];
    for (uint32_t rank = 0; rank < started.size; ++rank)
      visit(make_id<ThreadId>(index(started.grid.first) + rank), grid);
  }
}

// Of two accesses to one location.
bool are_equal_stores(const Graph& graph, Index a, Index b) {
  const auto allows = [&](Index at) {
    return graph.step_of(at).instruction->access.allows_equal && !graph[at].role.is_agent();
  };
  return allows(a) && allows(b) && graph[a].value == graph[b].value;
}

// In a finished execution, a thread that has not ended waits at a barrier, in a join or in an Await.
Ending ending_of(const Graph& graph, ThreadId thread) {
  if (graph.threads().is_awake(thread) || graph.threads().last_of(thread) == kNoEvent) return Ending::Joining;
  const Node& last = graph[graph.threads().last_of(thread)];
  return last.kind == Kind::End ? last.ending : Ending::AtBarrier;
}

// An Execution with the threads' final states and no events, for core's final_state_findings. A spinning thread that is
// not stuck is marked `idle_by_chance`, which keeps it from being reported as a hang.
Execution final_states(Graph& graph) {
  Execution execution{.is_asynchronous = graph.is_asynchronous(), .is_strict = graph.setup().code.is_strict};
  for (const StartedGrid& started : graph.threads().started()) execution.grids.push_back(started.grid);
  for_each_thread(graph, [&](ThreadId thread, uint32_t grid) {
    const Ending ending = ending_of(graph, thread);
    const Index last = graph.threads().last_of(thread);
    const Step& step = graph.steps()[ending == Ending::Joining ? graph.next_step(thread) : graph[last].step];
    ThreadState& state = execution.threads[thread] = {ending, grid, step.place, step.site};
    state.waits_for_members = step.waits_for_members;
    if (ending == Ending::AtBarrier) state.arrival = step.arrival();
    if (ending == Ending::Spinning) state.idle_by_chance = !is_stuck(graph, last);
  });
  return execution;
}

}  // namespace

void FindingChecker::confirm(const Graph& graph, const CandidateFinding& candidate, std::span<const Index> events,
                             bool certain) {
  const Setup& setup = graph.setup();
  if (done_ || !setup.options.kinds.has(candidate.kind) || confirmed_.contains(candidate)) return;
  const Confirmation confirmation = findings_->confirm(graph, candidate, events);
  if (confirmation == Confirmation::Found) {
    confirmed_.insert(candidate);
    done_ = !setup.options.all_findings && setup.observed == nullptr;
  } else if (setup.options.rules().seq_cst_fences_synchronise) {
    // The clocks are those of scoped RC11, which orders less.
    if (confirmation == Confirmation::GaveUp) mark_incomplete(graph, candidate.first, kTooManyFenceOrders);
  } else if (setup.options.all_findings && setup.observed == nullptr && !findings_->empty()) {
    mark_incomplete(graph, candidate.first, "replay did not confirm a possible " + std::string(name(candidate.kind)));
  } else if (certain && !stats_.unconfirmed) {
    stats_.unconfirmed = setup.code.source.where(candidate.first) + ": DPOR's witness of " +
                         std::string(name(candidate.kind)) + " fails replay";
    // With counted barriers the failure need not be our bug: replay may have matched the arrivals differently, because
    // of contention that the exploration has yet to reach and report. Then the end of the check decides.
    if (!graph.barriers().has_counted_barriers()) throw std::logic_error(*stats_.unconfirmed);
  }
}

void FindingChecker::confirm_pair(const Graph& graph, FindingKind kind, Index a, Index b, bool certain) {
  confirm(graph, {kind, graph.step_of(a).site, graph.step_of(b).site}, std::array{a, b}, certain);
}

void FindingChecker::confirm_ending(const Graph& graph, const CandidateFinding& candidate,
                                    std::span<const Index> events) {
  if (!graph.setup().options.kinds.has(candidate.kind)) stats_.stopped_by.add(candidate.kind);
  confirm(graph, candidate, events);
}

void FindingChecker::mark_incomplete(const Graph& graph, SiteId site, const std::string& why) {
  if (!stats_.incomplete) stats_.incomplete = graph.setup().code.source.where(site) + ": " + why;
}

bool FindingChecker::is_safe(const Graph& graph, const Step& read) {
  if (graph.is_asynchronous()) {
    stats_.pruning_may_hide_race = stats_.pruning_may_hide_race || depends_on_source(graph, read);
    return false;
  }
  const Location& location = graph.location(read.location);
  const AccessMode& mode = read.instruction->access;
  if (mode.is_non_coherent) return false;
  const FindingKinds& kinds = graph.setup().options.kinds;
  const Clock clock = graph.past_of(read.thread).hb[graph.space_of(read.location)];
  const auto is_harmless = [&](Index write) {
    const auto kind = race(graph[write], mode.order, read.scope, read.place);
    return !kind || !kinds.has(*kind);
  };
  const bool plain_only = is_atomic(mode.order) && location.atomics.all_inclusive();
  bool safe = !checks_races(graph.setup().options) ||
              graph.for_each_unordered(read.location, read.thread, clock, false, plain_only, is_harmless);
  for (const LocationId other : location.overlaps) {
    safe = safe && graph.for_each_unordered(other, read.thread, clock, false, false, [](Index) { return false; });
  }
  if (!safe && (acquires(mode.order) || acquires(mode.failure_order))) stats_.pruning_may_hide_race = true;
  return safe && (!read.in_allocation || graph.allocation(index(location.object))->freed == kNoEvent);
}

// Whether an access that does not happen before the newest one is left alone; see is_excused.
bool FindingChecker::excuses(const Graph& graph, Index earlier) {
  const Index at = graph.size() - 1;
  return graph.is_asynchronous() && is_excused(graph, earlier, graph[at], at, stats_.concessions);
}

// Whether `hb` orders the newest access after all conflicting accesses to overlapping locations. If not, the graph is
// not extended, since each location has its own `co` and the value read would be undefined.
bool FindingChecker::other_extents(const Graph& graph) {
  const Index at = graph.size() - 1;
  const Node& node = graph[at];
  const Clock clock = node.past.hb[graph.space_of(node.location)];
  bool ordered = true;
  for (const LocationId other : graph.location(node.location).overlaps) {
    graph.for_each_unordered(other, node.thread, clock, node.kind == Kind::Write, false, [&](Index earlier) {
      if (excuses(graph, earlier)) return true;
      ordered = false;
      // The graph does not say which of the two comes first, so replay may choose an order that the model forbids.
      confirm_pair(graph, FindingKind::DataRace, earlier, at, false);
      return !done_;
    });
  }
  if (!ordered) {
    mark_incomplete(graph, graph.step_of(at).site,
                    "DPOR does not follow a race between accesses of different sizes; use --engine smt");
  }
  return ordered;
}

// The newest event is a non-coherent load, which happens before none of the writes so far; see must_precede.
void FindingChecker::stale_load(const Graph& graph) {
  const Index at = graph.size() - 1;
  const auto launch_of = [&](Index event) { return graph.threads().started_of(graph[event].thread).grid.launch(); };
  const auto check = [&](LocationId id) {
    for (Index write = graph.events().history(id).co_first; write != kNoEvent; write = graph[write].co_next) {
      if (launch_of(write) == launch_of(at)) confirm_pair(graph, FindingKind::DataRace, write, at);
    }
  };
  graph.steps().locations().for_each_overlapping(graph[at].location, check);
}

bool FindingChecker::access(const Graph& graph) {
  const Index at = graph.size() - 1;
  const Node& node = graph[at];
  const Location& location = graph.location(node.location);
  if (graph.is_asynchronous() && !agents(graph)) return false;
  if (!location.overlaps.empty() && !other_extents(graph)) return false;
  if (!node.dominates_accesses && checks_races(graph.setup().options)) {
    const bool plain_only = is_atomic(node.order) && location.atomics.all_inclusive();
    const Clock clock = node.past.hb[graph.space_of(node.location)];
    graph.for_each_unordered(node.location, node.thread, clock, node.kind == Kind::Write, plain_only, [&](Index other) {
      const auto kind = race(graph[other], node.order, node.scope, node.place);
      if (kind && are_equal_stores(graph, other, at)) {
        mark_incomplete(graph, graph.step_of(at).site, "DPOR gives no proof past two equal stores; use --engine smt");
      } else if (kind && !excuses(graph, other)) {
        confirm_pair(graph, *kind, other, at);
      }
      return !done_;
    });
  }
  if (graph.is_asynchronous()) lapses(graph);
  if (graph.step_of(at).instruction->access.is_non_coherent) stale_load(graph);
  const Allocation* allocation = graph.allocation(index(location.object));
  if (allocation != nullptr && allocation->freed != kNoEvent) {
    confirm_pair(graph, FindingKind::InvalidAccess, at, allocation->freed);
  }
  return !done_;
}

void FindingChecker::free(const Graph& graph) {
  const Index at = graph.size() - 1;
  const uint64_t object = graph.step_of(at).freed_object();
  const Allocation& allocation = *graph.allocation(object);
  if (allocation.freed != at) confirm_pair(graph, FindingKind::InvalidAccess, at, allocation.freed);
  for (Index use = allocation.allocated; use < at; ++use) {
    if (!graph[use].is_access() || index(graph.location(graph[use].location).object) != object) continue;
    if (!graph.happens_before(use, at, 0)) confirm_pair(graph, FindingKind::InvalidAccess, use, at);
  }
}

bool FindingChecker::arrival(const Graph& graph) {
  const Step& step = graph.step_of(graph.size() - 1);
  if (step.instruction->participants != Participants::Counted ||
      !graph.barriers().is_contended(graph.steps(), graph.events(), graph.hb()))
    return true;
  keep_least(stats_.error, {graph.setup().code.source.where(step.site) +
                            ": a barrier that more threads contend for than it counts is not supported"});
  return false;
}

void FindingChecker::end(const Graph& graph) {
  const Index at = graph.size() - 1;
  const Step& step = graph.step_of(at);
  switch (graph[at].ending) {
    case Ending::Exited:
      if (graph.is_asynchronous()) exit_of_block(graph);
      return;
    case Ending::Assertion: return confirm_ending(graph, {FindingKind::Assertion, step.site}, {&at, 1});
    case Ending::Fault: return confirm_ending(graph, {FindingKind::InvalidAccess, step.site}, {&at, 1});
    case Ending::Mismatch: return confirm_ending(graph, {FindingKind::BarrierDivergence, step.site}, {&at, 1});
    case Ending::Undecided: return mark_incomplete(graph, step.site, step.stop->message);
    case Ending::Unsupported: {
      const std::string what = step.stop != nullptr ? step.stop->message : "joining a thread that was not started";
      return keep_least(stats_.error, {graph.setup().code.source.where(step.site) + ": " + what + " is not supported"});
    }
    case Ending::Bound:
      if (step.cut != Cut::Depth) {
        return keep_least(step.cut == Cut::Length ? stats_.length_cut : stats_.iterations_cut, {step.site});
      }
      return mark_incomplete(graph, step.site, "calls nest more than " + std::to_string(kMaxCallDepth) + " deep");
    default: return;
  }
}

void FindingChecker::record_state(Graph& graph) {
  std::vector<uint64_t> state;
  for (const Observed& observed : *graph.setup().observed) {
    const LocationId id =
        graph.steps().locations().intern(observed.object, observed.offset, observed.size, Space::Global);
    Move read{.source = graph.events().history(id).co_last};
    graph.read_value(id, read);
    if (read.is_guessed) keep_least(stats_.guess, {kNone<SiteId>});
    state.push_back(read.value);
  }
  ++stats_.states[std::move(state)];
}

// Looks for barrier divergence and hangs in an execution in which not all threads have exited.
void FindingChecker::waiting_threads(Graph& graph) {
  bool at_barrier = false;
  bool all_wait = true;
  bool is_cut = false;
  for_each_thread(graph, [&](ThreadId thread, uint32_t) {
    const Ending ending = ending_of(graph, thread);
    const bool goes_on = ending == Ending::Spinning && !is_stuck(graph, graph.threads().last_of(thread));
    at_barrier = at_barrier || ending == Ending::AtBarrier;
    all_wait = all_wait && ending <= Ending::Joining && !goes_on;
    is_cut = is_cut || goes_on || ending == Ending::Assume;
  });
  stats_.any_uncut = stats_.any_uncut || !is_cut;
  if (!at_barrier && !all_wait) return;
  const Execution execution = final_states(graph);
  for (const Finding& finding : final_state_findings(graph.setup().code, graph.setup().options, execution)) {
    if (finding.kind != FindingKind::BarrierDivergence && finding.kind != FindingKind::Hang) continue;
    confirm_ending(graph, {finding.kind, execution.threads.at(finding.threads[0]).site}, {});
  }
}

// Where fences synchronise, a graph of scoped RC11 may be no execution. That matters to what it is taken to show.
bool FindingChecker::is_forbidden(const Graph& graph) {
  const Setup& setup = graph.setup();
  if (!setup.options.rules().seq_cst_fences_synchronise) return false;
  if (setup.observed == nullptr && stats_.any_uncut && stats_.any_gets_through) return false;
  const Replay replayed = replay(setup.code, setup.options, *setup.budget, witness_of(graph, {}));
  if (replayed.violated && replayed.gave_up && !stats_.incomplete) stats_.incomplete = kTooManyFenceOrders;
  return replayed.violated.has_value();
}

void FindingChecker::execution(Graph& graph) {
  if (is_forbidden(graph)) return;
  if (graph.setup().options.validates) validate(graph);
  stats_.most_events = std::max<uint64_t>(stats_.most_events, graph.size());
  if (!stats_.incomplete && graph.setup().polling.any()) stats_.incomplete = lane_waits_for_lane(graph);
  const std::vector<StartedGrid>& grids = graph.threads().started();
  stats_.any_gets_through |=
      std::ranges::any_of(grids, [](const StartedGrid& one) { return one.exited > 0 && !one.grid.is_agent(); }) &&
      std::ranges::all_of(
          grids, [](const StartedGrid& one) { return one.exited > 0 || !one.grid.on_device || one.grid.is_agent(); });
  if (graph.threads().all_exited()) {
    ++stats_.executions;
    stats_.any_uncut = true;
    if (graph.setup().observed != nullptr) record_state(graph);
    return;
  }
  ++stats_.blocked;
  waiting_threads(graph);
  // A thread was too long, so the next pass will repeat all this with a higher limit.
  if (stats_.length_cut && !graph.setup().pass.length_is_final) done_ = true;
}

}  // namespace gpubmc::dpor
