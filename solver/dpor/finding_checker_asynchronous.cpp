// The checks that only asynchronous programs need: races with agents, and lapses.
#include "solver/dpor/agent_races.hpp"
#include "solver/dpor/finding_checker.hpp"
#include "solver/dpor/lapses.hpp"

namespace gpubmc::dpor {

bool FindingChecker::depends_on_source(const Graph& graph, const Step& step) {
  const AccessMode& mode = step.instruction->access;
  const Past& past = graph.past_of(step.thread);
  if (step.role.needs_running_block && is_atomic(mode.order) && !block_has_started(graph, step, past.causal))
    return true;
  if (!acquires(mode.order) && !acquires(mode.failure_order)) return false;
  Node read({.kind = Kind::Read}, step, kNoEvent, past);
  read.location = step.location;
  read.order = mode.order;
  read.scope = step.scope;
  Concessions ignored;
  bool depends = !agent_races(graph, read, graph.size(), ignored).empty();
  const bool plain_only = graph.location(step.location).atomics.all_inclusive();
  graph.steps().locations().for_each_overlapping(step.location, [&](LocationId id) {
    depends = depends || !graph.for_each_unordered(
                             id, step.thread, past.hb[graph.space_of(id)], false, plain_only && id == step.location,
                             [&](Index write) { return is_excused(graph, write, read, graph.size(), ignored); });
  });
  return depends;
}

bool FindingChecker::agents(const Graph& graph) {
  const Index at = graph.size() - 1;
  // An access that goes back in `co` may go against `xb`, which an agent's must agree with.
  const Index last_write = graph.events().history(graph[at].location).co_last;
  const bool is_last = last_write == (graph[at].kind == Kind::Write ? at : graph[at].source);
  bool goes_on = true;
  for (const Race& race : agent_races(graph, graph[at], at, stats_.concessions)) {
    // The graph does not say which of two unordered accesses of different extents comes first.
    confirm_pair(graph, race.kind, race.earlier, at, is_last && graph[race.earlier].location == graph[at].location);
    goes_on = goes_on && race.kind == FindingKind::ScopeRace;
  }
  if (!goes_on) {
    mark_incomplete(graph, graph.step_of(at).site, "DPOR does not follow a race with an asynchronous operation");
  }
  return goes_on;
}

void FindingChecker::lapses(const Graph& graph) {
  const Index at = graph.size() - 1;
  const Node& node = graph[at];
  const Step& step = graph.step_of(at);
  if (node.role.needs_running_block) {
    if (!block_has_started(graph, step, node.past.causal)) confirm_pair(graph, FindingKind::InvalidAccess, at, at);
    if (block_has_exited(graph, step.owner())) confirm(graph, {FindingKind::InvalidAccess, step.site, step.site}, {});
  }
  if (node.kind != Kind::Write) return;
  const auto unless_conceded = [&](Concession concession, auto is_lapse, Index write) {
    if (stats_.concessions.has(concession) || !is_lapse(graph, write)) return;
    if (!graph.setup().code.is_strict) return stats_.concessions.add(concession);
    const SiteId site = graph.step_of(write).site;
    confirm(graph, {FindingKind::InvalidAccess, site, site}, {});
  };
  unless_conceded(Concession::BarrierReuse, overwrites_barrier, at);
  if (node.co_next != kNoEvent) unless_conceded(Concession::BarrierReuse, overwrites_barrier, node.co_next);
  unless_conceded(Concession::UntestedPhase, arrives_untested, at);
}

void FindingChecker::exit_of_block(const Graph& graph) {
  const Node& end = graph[graph.size() - 1];
  const ThreadId block = graph.threads().started_of(end.thread).grid.first_in_block(end.thread);
  if (end.role.is_agent() || !block_has_exited(graph, block)) return;
  for (const Index visit : late_visits(graph, block)) {
    const SiteId site = graph.step_of(visit).site;
    confirm(graph, {FindingKind::InvalidAccess, site, site}, {});
  }
}

}  // namespace gpubmc::dpor
