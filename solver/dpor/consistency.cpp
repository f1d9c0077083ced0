#include "solver/dpor/consistency.hpp"

#include <algorithm>

#include "core/support/invariant.hpp"

namespace gpubmc::dpor {
namespace {

// Visits the direct predecessors in po ∪ rf ∪ co ∪ rb ∪ barrier ∪ launch ∪ join. The arrivals of a barrier
// instance are visited only for the first of its departures; `met` marks those instances.
template <class Visit>
void for_each_predecessor(const Graph& graph, Index at, std::vector<bool>& met, Visit visit) {
  const Node& node = graph[at];
  visit(node.po != kNoEvent ? node.po : graph.threads().started_of(node.thread).spawn);
  if (node.kind == Kind::Read) visit(node.source);
  if (node.kind == Kind::Write) {
    visit(node.co_previous);
    Index read = node.co_previous == kNoEvent ? graph.events().history(node.location).initial_reader
                                              : graph[node.co_previous].reader;
    for (; read != kNoEvent; read = graph[read].reader) visit(read);
  }
  if (node.kind == Kind::Depart && !met[node.barrier]) {
    met[node.barrier] = true;
    for (const Index arrival : graph.barriers().arrivals(graph.barriers().instance(node.barrier))) visit(arrival);
  }
  if (node.kind == Kind::Join) {
    const StartedGrid& joined = *graph.threads().started_by(graph.step_of(at).handle());
    for (uint32_t rank = 0; rank < joined.size; ++rank) {
      visit(graph.threads().last_of(make_id<ThreadId>(index(joined.grid.first) + rank)));
    }
    for (const ThreadId agent : graph.agents().of_launch(joined.grid.first)) visit(graph.threads().last_of(agent));
  }
  if (node.kind == Kind::Await) std::ranges::for_each(graph.agents().ends_before(node), visit);
}

// Sequential consistency. Any new cycle passes through the newest access, so the search starts there. That holds for an
// update too, whose read leads only to its write.
bool stays_an_interleaving(const Graph& graph) {
  const Index newest = graph.size() - 1;
  std::vector<bool> reached(graph.size());
  std::vector<bool> met(graph.size());
  std::vector<Index> open{newest};
  while (!open.empty() && !reached[newest]) {
    const Index at = open.back();
    open.pop_back();
    for_each_predecessor(graph, at, met, [&](Index before) {
      if (before == kNoEvent || reached[before]) return;
      reached[before] = true;
      open.push_back(before);
    });
  }
  return !reached[newest];
}

// RC11's axiom that `psc` is acyclic, with only the inclusive edges of `psc`.
//
//   scb = po ∪ (po∖loc); hb; (po∖loc) ∪ (hb ∩ loc) ∪ co ∪ rb
//   psc = ([sc] ∪ [F sc]; hb?); scb; ([sc] ∪ hb?; [F sc])  ∪  [F sc]; (hb ∪ hb; eco; hb); [F sc]
class SeqCst {
 public:
  explicit SeqCst(Graph& graph) : graph_(graph), eco_(eco_positions(graph)) {
    std::vector<Index> next(graph.size(), kNoEvent);
    for (Index at = 0; at < graph.size(); ++at) {
      if (graph[at].po != kNoEvent) next[graph[at].po] = at;
    }
    for (Index at = 0; at < graph.size(); ++at) {
      if (graph[at].order == Order::SeqCst) events_.push_back(with_neighbours(at, next));
    }
  }

  // Depth first, against the edges.
  bool is_acyclic() {
    enum class Mark : uint8_t { New, Open, Done };
    std::vector<Mark> marks(events_.size());
    std::vector<std::pair<uint32_t, std::vector<uint32_t>>> path;
    const auto enter = [&](uint32_t event) {
      marks[event] = Mark::Open;
      path.emplace_back(event, predecessors(events_[event], [&](uint32_t x) { return marks[x] != Mark::Done; }));
    };
    for (uint32_t root = 0; root < events_.size(); ++root) {
      if (marks[root] == Mark::New) enter(root);
      while (!path.empty()) {
        auto& [event, before] = path.back();
        if (before.empty()) {
          marks[event] = Mark::Done;
          path.pop_back();
          continue;
        }
        const uint32_t next = before.back();
        before.pop_back();
        if (marks[next] == Mark::Open) return false;
        if (marks[next] == Mark::New) enter(next);
      }
    }
    return true;
  }

 private:
  // With its nearest events in program order, and the nearest that are not to its location.
  struct Event {
    Index at, next, next_elsewhere, previous, previous_elsewhere;
  };

  bool overlap(const Node& a, const Node& b) const {
    if (!a.is_access() || !b.is_access()) return false;
    const std::vector<LocationId>& others = graph_.location(a.location).overlaps;
    return a.location == b.location || std::ranges::find(others, b.location) != others.end();
  }

  Event with_neighbours(Index at, const std::vector<Index>& next) const {
    const auto nearest = [&](bool forward, bool elsewhere) {
      for (Index other = at;;) {
        other = forward ? next[other] : graph_[other].po;
        if (other == kNoEvent) return other;
        const Node& node = graph_[other];
        // Allocations and choices are no events of the model.
        if (node.kind == Kind::Allocate || node.kind == Kind::Choose) continue;
        if (!elsewhere || !overlap(graph_[at], node)) return other;
      }
    };
    return {at, nearest(true, false), nearest(true, true), nearest(false, false), nearest(false, true)};
  }

  // Whether `a` happens before `b`, which is the start of `thread` if it is no event.
  bool reaches(Index a, Index b, ThreadId thread, unsigned space) const {
    if (a == kNoEvent) return false;
    if (b != kNoEvent) return graph_.happens_before(a, b, space);
    return graph_.hb().holds(graph_.threads().started_of(thread).past.hb[space], graph_[a]);
  }

  template <class Test>
  bool any_overlapping(const Node& access, Test test) const {
    const auto any_at = [&](LocationId location) {
      for (const Index last : graph_.events().history(location).last) {
        for (Index at = last; at != kNoEvent; at = graph_[at].earlier) {
          if (test(at)) return true;
        }
      }
      return false;
    };
    return any_at(access.location) || std::ranges::any_of(graph_.location(access.location).overlaps, any_at);
  }

  // co ∪ rb ∪ (hb ∩ loc), for two accesses that overlap.
  bool ordered_in_memory(Index a, Index b, unsigned space) const {
    if (graph_.space_of(graph_[a].location) != space) return false;
    const bool overwrites = graph_[a].location == graph_[b].location && graph_[b].kind == Kind::Write;
    return (overwrites && eco_[a] < eco_[b]) || graph_.happens_before(a, b, space);
  }

  // What happens before an access that is `eco` before something that happens before the fence.
  Clock through_eco(Index fence, unsigned space) {
    latest_.assign(graph_.steps().locations().size(), 0);
    const auto counts = [&](Index at) {
      return graph_[at].is_access() && graph_.space_of(graph_[at].location) == space;
    };
    for (Index at = 0; at < fence; ++at) {
      if (!counts(at) || !graph_.happens_before(at, fence, space)) continue;
      latest_[index(graph_[at].location)] = std::max(latest_[index(graph_[at].location)], eco_[at]);
    }
    Clocks::Sum sum(graph_.clocks(), {});
    for (Index at = 0; at < graph_.size(); ++at) {
      if (!counts(at) || eco_[at] >= latest_[index(graph_[at].location)]) continue;
      sum.add(graph_[at].past.hb[space]);
      sum.add(graph_[at].thread, graph_[at].serial);
    }
    return sum.clock();
  }

  bool psc(const Event& x, const Event& y, unsigned space, std::optional<Clock>& before_fence) {
    const Node& from = graph_[x.at];
    const Node& to = graph_[y.at];
    if (from.thread == to.thread && x.at < y.at) return true;
    const auto hb = [&](Index a, Index b) { return graph_.happens_before(a, b, space); };
    if (from.is_access() && to.is_access()) {
      return reaches(x.next_elsewhere, y.previous_elsewhere, to.thread, space) ||
             (overlap(from, to) && ordered_in_memory(x.at, y.at, space));
    }
    if (from.is_access()) {
      return reaches(x.next, y.at, to.thread, space) ||
             any_overlapping(from, [&](Index b) { return hb(b, y.at) && ordered_in_memory(x.at, b, space); });
    }
    if (to.is_access()) {
      return reaches(x.at, y.previous, to.thread, space) ||
             any_overlapping(to, [&](Index a) { return hb(x.at, a) && ordered_in_memory(a, y.at, space); });
    }
    if (hb(x.at, y.at)) return true;
    if (!before_fence) before_fence = through_eco(y.at, space);
    return graph_.hb().holds(*before_fence, from);
  }

  template <class Filter>
  std::vector<uint32_t> predecessors(const Event& y, Filter matters) {
    if (events_.size() > kPollAbove) graph_.setup().budget->check();
    std::vector<uint32_t> found;
    const uint32_t clock_nodes = graph_.clocks().size();
    for (unsigned space = 0; space < graph_.hb().space_count(); ++space) {
      std::optional<Clock> before_fence;
      for (uint32_t at = 0; at < events_.size(); ++at) {
        const Event& x = events_[at];
        if (!matters(at) || !names(graph_[x.at].spaces & graph_[y.at].spaces, kSpaces[space])) continue;
        if (inclusive(graph_[x.at], graph_[y.at]) && psc(x, y, space, before_fence)) found.push_back(at);
      }
    }
    graph_.clocks().cut(clock_nodes);
    return found;
  }

  static constexpr size_t kPollAbove = 64;

  Graph& graph_;
  std::vector<uint32_t> eco_;
  std::vector<Event> events_;
  std::vector<uint32_t> latest_;
};

}  // namespace

std::vector<uint32_t> eco_positions(const Graph& graph) {
  std::vector<uint32_t> positions(graph.size());
  for (Index at = 0; at < graph.size(); ++at) {
    if (graph[at].kind != Kind::Write || graph[at].co_previous != kNoEvent) continue;
    uint32_t position = 0;
    for (Index write = at; write != kNoEvent; write = graph[write].co_next) positions[write] = position += 2;
  }
  for (Index at = 0; at < graph.size(); ++at) {
    if (graph[at].kind == Kind::Read)
      positions[at] = graph[at].source == kNoEvent ? 1 : positions[graph[at].source] + 1;
  }
  return positions;
}

void validate(const Graph& graph) {
  graph.events().validate();
  // Each access is compared with only the nearest earlier ones, which keeps this linear.
  constexpr unsigned kMostCompared = 8;
  const std::vector<uint32_t> eco = eco_positions(graph);
  std::vector<std::array<Index, 2>> last(graph.steps().locations().size(), {kNoEvent, kNoEvent});
  for (Index at = 0; at < graph.size(); ++at) {
    const Node& node = graph[at];
    if (!node.is_access()) continue;
    const unsigned space = graph.space_of(node.location);
    for (Index other : last[index(node.location)]) {
      for (unsigned count = 0; other != kNoEvent && count < kMostCompared; other = graph[other].earlier, ++count) {
        invariant(eco[other] <= eco[at] || !graph.happens_before(other, at, space), "eco does not contradict hb");
      }
    }
    last[index(node.location)][static_cast<size_t>(node.kind)] = at;
  }
}

uint64_t checking_work(const Graph& graph) {
  const uint64_t passes = graph.setup().options.rules().is_interleaving ? 1 : graph.events().seq_cst_events();
  return passes * graph.size() / 64;
}

bool stays_consistent(Graph& graph) {
  if (graph.setup().options.rules().is_interleaving) return stays_an_interleaving(graph);
  // An access that is not seq_cst can add an edge to `psc` only as an inner step of a path from or to a seq_cst fence.
  const bool takes_part = graph[graph.size() - 1].order == Order::SeqCst || graph.events().seq_cst_fences() > 0;
  return !takes_part || graph.events().seq_cst_events() < 2 || SeqCst(graph).is_acyclic();
}

}  // namespace gpubmc::dpor
