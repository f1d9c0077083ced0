#include "solver/dpor/judge.hpp"

#include <algorithm>

#include "core/model/final_states.hpp"

namespace gpubmc::dpor {
namespace {

bool checks_races(const Options& options) {
  return options.kinds.has(FindingKind::DataRace) || options.kinds.has(FindingKind::ScopeRace);
}

// Of two accesses to one location, one a write, that `hb` does not order.
std::optional<FindingKind> race(const Node& a, Order order, Scope scope, const Place& place) {
  if (!is_atomic(a.order) || !is_atomic(order)) return FindingKind::DataRace;
  if (!gpubmc::inclusive(a.scope, a.place, scope, place)) return FindingKind::ScopeRace;
  return std::nullopt;
}

// Calls `visit` on each event of a Spinning thread's last iteration that is an access, while it returns true.
template <class Visit>
bool for_each_idle_access(const Graph& graph, Index end, Visit visit) {
  uint64_t left = graph.step_of(end).operands[0];
  for (Index at = end; left > 0; at = graph[at].po) {
    if (graph[at].is_access() && !visit(at)) return false;
    if (graph[at].kind == Kind::Read) --left;
  }
  return true;
}

bool is_stuck(const Graph& graph, Index end) {
  const auto only_waits = [&](Index write) {
    const Index last = graph.last_of(graph[write].thread);
    return graph[last].ending == Ending::Spinning &&
           !for_each_idle_access(graph, last, [&](Index at) { return at != write; });
  };
  return !graph.step_of(end).idle_by_chance && for_each_idle_access(graph, end, [&](Index at) {
    if (graph[at].kind != Kind::Read) return true;
    Index later = graph.co_after(graph[at].location, graph[at].source);
    while (later != kNoEvent && only_waits(later)) later = graph[later].co_next;
    return later == kNoEvent;
  });
}

template <class Visit>
void for_each_thread(const Graph& graph, Visit visit) {
  for (uint32_t grid = 0; grid < graph.started().size(); ++grid) {
    const Started& started = graph.started()[grid];
    for (uint32_t rank = 0; rank < started.size; ++rank)
      visit(make_id<ThreadId>(index(started.grid.first) + rank), grid);
  }
}

// In a finished execution, a thread that has not ended waits at a barrier or in a join.
Ending ending_of(const Graph& graph, ThreadId thread) {
  if (graph.is_awake(thread)) return Ending::Joining;
  const Node& last = graph[graph.last_of(thread)];
  return last.kind == Kind::End ? last.ending : Ending::AtBarrier;
}

// The threads' states without the events. A thread that is not stuck passes for one that idles by chance.
Execution final_states(Graph& graph) {
  Execution execution;
  for (const Started& started : graph.started()) execution.grids.push_back(started.grid);
  for_each_thread(graph, [&](ThreadId thread, uint32_t grid) {
    const Ending ending = ending_of(graph, thread);
    const Index last = graph.last_of(thread);
    const Step& step = graph.steps()[ending == Ending::Joining ? graph.next_step(thread) : graph[last].step];
    ThreadState& state = execution.threads[thread] = {ending, grid, step.place, step.site};
    if (ending == Ending::AtBarrier) state.arrival = step.arrival();
    if (ending == Ending::Spinning) state.idle_by_chance = !is_stuck(graph, last);
  });
  return execution;
}

}  // namespace

void Judge::suspect(const Graph& graph, const Suspicion& suspicion, std::span<const Index> events, bool certain) {
  const Setup& setup = graph.setup();
  if (done_ || !setup.options.kinds.has(suspicion.kind) || confirmed_.contains(suspicion)) return;
  if (findings_->confirm(graph, suspicion, events)) {
    confirmed_.insert(suspicion);
    done_ = !setup.options.all_findings && setup.observed == nullptr;
  } else if (certain && !tally_.unconfirmed) {
    tally_.unconfirmed = setup.code.source.where(suspicion.first) + ": DPOR's witness of " +
                         std::string(name(suspicion.kind)) + " fails replay";
    // Replay may have let in a contender for a barrier, which the exploration has yet to meet.
    if (!graph.has_counted_barriers()) throw std::logic_error(*tally_.unconfirmed);
  }
}

void Judge::suspect_pair(const Graph& graph, FindingKind kind, Index a, Index b, bool certain) {
  suspect(graph, {kind, graph.step_of(a).site, graph.step_of(b).site}, std::array{a, b}, certain);
}

void Judge::suspect_ending(const Graph& graph, const Suspicion& suspicion, std::span<const Index> events) {
  if (!graph.setup().options.kinds.has(suspicion.kind)) tally_.stopped_by.add(suspicion.kind);
  suspect(graph, suspicion, events);
}

void Judge::leave_out(const Graph& graph, SiteId site, const std::string& why) {
  if (!tally_.inexact) tally_.inexact = graph.setup().code.source.where(site) + ": " + why;
}

bool Judge::is_innocent(const Graph& graph, const Step& read) {
  const Location& location = graph.location(read.location);
  const AccessMode& mode = read.instruction->access;
  const FindingKinds& kinds = graph.setup().options.kinds;
  const Clock clock = graph.past_of(read.thread).hb[graph.space_of(read.location)];
  const auto is_harmless = [&](Index write) {
    const auto kind = race(graph[write], mode.order, read.scope, read.place);
    return !kind || !kinds.has(*kind);
  };
  const bool plain_only = is_atomic(mode.order) && location.atomics_are_inclusive();
  bool innocent = !checks_races(graph.setup().options) ||
                  graph.for_each_unordered(read.location, read.thread, clock, false, plain_only, is_harmless);
  for (const LocationId other : location.overlaps) {
    innocent =
        innocent && graph.for_each_unordered(other, read.thread, clock, false, false, [](Index) { return false; });
  }
  if (!innocent && (acquires(mode.order) || acquires(mode.failure_order))) tally_.pruning_is_doubtful = true;
  return innocent && (!read.in_allocation || graph.allocation(index(location.object))->freed == kNoEvent);
}

bool Judge::other_extents(const Graph& graph) {
  const Index at = graph.size() - 1;
  const Node& node = graph[at];
  const Clock clock = node.past.hb[graph.space_of(node.location)];
  bool ordered = true;
  for (const LocationId other : graph.location(node.location).overlaps) {
    graph.for_each_unordered(other, node.thread, clock, node.kind == Kind::Write, false, [&](Index earlier) {
      ordered = false;
      // The graph does not say which of the two comes first, so replay may choose an order that the model forbids.
      suspect_pair(graph, FindingKind::DataRace, earlier, at, false);
      return !done_;
    });
  }
  if (!ordered) {
    leave_out(graph, graph.step_of(at).site,
              "DPOR does not follow a race between accesses of different sizes; use --engine smt");
  }
  return ordered;
}

bool Judge::access(const Graph& graph) {
  const Index at = graph.size() - 1;
  const Node& node = graph[at];
  const Location& location = graph.location(node.location);
  if (!location.overlaps.empty() && !other_extents(graph)) return false;
  if (!node.seals && checks_races(graph.setup().options)) {
    const bool plain_only = is_atomic(node.order) && location.atomics_are_inclusive();
    const Clock clock = node.past.hb[graph.space_of(node.location)];
    graph.for_each_unordered(node.location, node.thread, clock, node.kind == Kind::Write, plain_only, [&](Index other) {
      if (const auto kind = race(graph[other], node.order, node.scope, node.place))
        suspect_pair(graph, *kind, other, at);
      return !done_;
    });
  }
  const Allocation* allocation = graph.allocation(index(location.object));
  if (allocation != nullptr && allocation->freed != kNoEvent) {
    suspect_pair(graph, FindingKind::InvalidAccess, at, allocation->freed);
  }
  return !done_;
}

void Judge::free(const Graph& graph) {
  const Index at = graph.size() - 1;
  const uint64_t object = graph.step_of(at).operands[0];
  const Allocation& allocation = *graph.allocation(object);
  if (allocation.freed != at) suspect_pair(graph, FindingKind::InvalidAccess, at, allocation.freed);
  for (Index use = allocation.allocated; use < at; ++use) {
    if (!graph[use].is_access() || index(graph.location(graph[use].location).object) != object) continue;
    if (!graph.happens_before(use, at, 0)) suspect_pair(graph, FindingKind::InvalidAccess, use, at);
  }
}

bool Judge::arrival(const Graph& graph) {
  const Step& step = graph.step_of(graph.size() - 1);
  if (step.instruction->participants != Participants::Counted || !graph.contends()) return true;
  keep_least(tally_.error, {graph.setup().code.source.where(step.site) +
                            ": a barrier that more threads contend for than it counts is not supported"});
  return false;
}

void Judge::end(const Graph& graph) {
  const Index at = graph.size() - 1;
  const Step& step = graph.step_of(at);
  switch (graph[at].ending) {
    case Ending::Assertion: return suspect_ending(graph, {FindingKind::Assertion, step.site}, {&at, 1});
    case Ending::Fault: return suspect_ending(graph, {FindingKind::InvalidAccess, step.site}, {&at, 1});
    case Ending::Unsupported: {
      const std::string what = step.stop != nullptr ? step.stop->message : "joining a thread that was not started";
      return keep_least(tally_.error, {graph.setup().code.source.where(step.site) + ": " + what + " is not supported"});
    }
    case Ending::Bound:
      if (step.cut != Cut::Depth) {
        return keep_least(step.cut == Cut::Length ? tally_.length_cut : tally_.iterations_cut, {step.site});
      }
      return leave_out(graph, step.site, "calls nest more than " + std::to_string(kMaxCallDepth) + " deep");
    default: return;
  }
}

void Judge::record_state(Graph& graph) {
  std::vector<uint64_t> state;
  for (const Observed& observed : *graph.setup().observed) {
    const LocationId id =
        graph.steps().locations().intern(observed.object, observed.offset, observed.size, Space::Global);
    Move read{.source = graph.history(id).co_last};
    graph.read_value(id, read);
    if (read.is_guessed) keep_least(tally_.guess, {kNone<SiteId>});
    state.push_back(read.value);
  }
  ++tally_.states[std::move(state)];
}

void Judge::waiting_threads(Graph& graph) {
  bool at_barrier = false;
  bool all_wait = true;
  bool is_cut = false;
  for_each_thread(graph, [&](ThreadId thread, uint32_t) {
    const Ending ending = ending_of(graph, thread);
    const bool goes_on = ending == Ending::Spinning && !is_stuck(graph, graph.last_of(thread));
    at_barrier = at_barrier || ending == Ending::AtBarrier;
    all_wait = all_wait && ending <= Ending::Joining && !goes_on;
    is_cut = is_cut || goes_on || ending == Ending::Assume;
  });
  tally_.any_uncut = tally_.any_uncut || !is_cut;
  if (!at_barrier && !all_wait) return;
  const Execution execution = final_states(graph);
  for (const Finding& finding : final_state_findings(graph.setup().code, graph.setup().options, execution)) {
    if (finding.kind != FindingKind::BarrierDivergence && finding.kind != FindingKind::Hang) continue;
    suspect_ending(graph, {finding.kind, execution.threads.at(finding.threads[0]).site}, {});
  }
}

void Judge::execution(Graph& graph) {
  tally_.most_events = std::max<uint64_t>(tally_.most_events, graph.size());
  if (graph.all_exited()) {
    ++tally_.executions;
    tally_.any_uncut = true;
    if (graph.setup().observed != nullptr) record_state(graph);
    return;
  }
  ++tally_.blocked;
  waiting_threads(graph);
  // The next pass will repeat this one with longer threads.
  if (tally_.length_cut && !graph.setup().pass.length_is_final) done_ = true;
}

}  // namespace gpubmc::dpor
