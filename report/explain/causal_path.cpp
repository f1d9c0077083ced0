// A shortest-path search in which an edge of `hb` is free and any other edge between threads has a cost.
#include "report/explain/causal_path.hpp"

#include <algorithm>
#include <queue>
#include <unordered_map>
#include <utility>

#include "report/explain/signals.hpp"

namespace gpubmc::report {
namespace {

// A value that passes through plain memory is seldom meant to synchronise, so any other path is preferred. Nor is
// the way from the issue of an agent to its end, or through atomic data that is no signal.
constexpr uint32_t kUnorderedHopCost = 1;
constexpr uint32_t kAtomicDataHopCost = 1 << 16;
constexpr uint32_t kThroughAgentCost = 1 << 22;
constexpr uint32_t kPlainHopCost = 1 << 26;

struct Arc {
  uint32_t from = 0;
  uint32_t to = 0;
  uint32_t cost = 0;
};

// Sorted by `from`. The execution's order extends causality, so only the events between the two ends matter. A node
// that is not an event is a SyncPoint, such as a barrier instance; the cost of passing it is on the arc that enters it.
std::vector<Arc> arcs_between(const Execution& execution, const Axioms& axioms, const Signals& signals, EventId first,
                              EventId last) {
  const auto is_event = [&](uint32_t node) { return node < execution.events.size(); };
  const auto matters = [&](uint32_t node) { return !is_event(node) || (index(first) <= node && node <= index(last)); };
  const uint32_t last_read = index(last) - (execution[last].is_update ? 1 : 0);
  const uint32_t first_write =
      index(first) + (is_event(index(first) + 1) && execution.events[index(first) + 1].is_update);
  std::vector<Arc> arcs;
  for (const auto& [from, to] : axioms.happens_before(execution[first].space).edges()) {
    if (matters(from) && matters(to)) arcs.push_back({from, to, 0});
  }
  for (const auto& [from, to] : axioms.causality().edges()) {
    if (!matters(from) || !matters(to) || (from == first_write && to == last_read)) continue;
    if (!is_event(from) || !is_event(to)) {
      const bool enters_agent = is_event(to) && execution.events[to].kind == EventKind::Start &&
                                execution.events[to].agent != AgentKind::None &&
                                execution.events[to].thread != execution[last].thread;
      arcs.push_back({from, to, is_event(from) ? kUnorderedHopCost : enters_agent ? kThroughAgentCost : 0});
    } else if (execution.events[from].thread != execution.events[to].thread) {
      const bool atomic = is_atomic(execution.events[from].order) && is_atomic(execution.events[to].order);
      const bool is_data = execution.events[to].is_access() && !signals.has(execution.events[to]);
      arcs.push_back({from, to, !atomic ? kPlainHopCost : is_data ? kAtomicDataHopCost : kUnorderedHopCost});
    } else if (execution.events[from].agent != AgentKind::None) {
      arcs.push_back({from, to, 0});
    }
  }
  std::ranges::sort(arcs, {}, &Arc::from);
  return arcs;
}

// Dijkstra's algorithm.
std::vector<Arc> cheapest_path(const std::vector<Arc>& arcs, uint32_t source, uint32_t target) {
  std::unordered_map<uint32_t, std::pair<uint64_t, Arc>> best{{source, {}}};
  using Entry = std::pair<uint64_t, uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (queue.emplace(0, source); !queue.empty() && queue.top().second != target;) {
    const auto [cost, node] = queue.top();
    queue.pop();
    if (cost > best[node].first) continue;
    for (const Arc& arc : std::ranges::equal_range(arcs, node, {}, &Arc::from)) {
      const auto known = best.find(arc.to);
      if (known != best.end() && known->second.first <= cost + arc.cost) continue;
      best[arc.to] = {cost + arc.cost, arc};
      queue.emplace(cost + arc.cost, arc.to);
    }
  }
  std::vector<Arc> path;
  if (!best.contains(target)) return path;
  for (uint32_t node = target; node != source; node = path.back().from) path.push_back(best[node].second);
  std::ranges::reverse(path);
  return path;
}

}  // namespace

CausalPath causal_path(const Code& code, const Execution& execution, const Axioms& axioms, EventId from, EventId to) {
  const std::vector<Arc> arcs = arcs_between(execution, axioms, Signals(code, execution), from, to);
  CausalPath path;
  EventId previous = from;
  EventId entry = from;
  bool unordered = false;
  bool in_last_hops_thread = false;
  for (const Arc& arc : cheapest_path(arcs, index(from), index(to))) {
    if (path.events.empty()) path.events.push_back(from);
    unordered = unordered || arc.cost > 0;
    if (arc.to >= execution.events.size()) continue;
    const auto next = make_id<EventId>(arc.to);
    if (std::exchange(unordered, false)) {
      const bool continues_hop =
          in_last_hops_thread && execution[previous].is_update && index(entry) + 1 == index(previous);
      if (!continues_hop) path.unordered.push_back({.entry = entry});
      path.unordered.back().events.insert(path.unordered.back().events.end(), {previous, next});
      in_last_hops_thread = true;
      entry = next;
    } else if (execution[next].thread != execution[previous].thread) {
      in_last_hops_thread = false;
      entry = next;
    }
    if (in_last_hops_thread) path.unordered.back().exit = next;
    path.events.push_back(previous = next);
  }
  return path;
}

}  // namespace gpubmc::report
