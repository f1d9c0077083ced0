// Sparse graphs are encoded by vertex elimination (Rankooh and Rintanen, AAAI 2022), on which unit propagation finds
// every cycle. Where that would take too many clauses, the remaining vertices get clocks.
#include "encoder/formula/acyclic.hpp"

#include <algorithm>
#include <bit>
#include <queue>
#include <set>

namespace gpubmc::encoder {
namespace {

class Elimination {
 public:
  Elimination(Formula& formula, const Graph& graph) : formula_(formula), out_(graph.size()), in_(graph.size()) {
    for (Vertex from = 0; from < graph.size(); ++from) {
      for (const Arc& arc : graph[from]) connect(from, arc.to, arc.guard, kTrue);
    }
  }

  void run() {
    std::set<std::pair<size_t, Vertex>> queue;
    std::vector<size_t> costs(out_.size());
    for (Vertex vertex = 0; vertex < out_.size(); ++vertex) queue.emplace(costs[vertex] = cost(vertex), vertex);
    while (!queue.empty() && queue.begin()->first <= formula_.thresholds().shortcuts_per_vertex) {
      const Vertex vertex = queue.begin()->second;
      queue.erase(queue.begin());
      for (const Vertex neighbour : eliminate(vertex)) {
        queue.erase({costs[neighbour], neighbour});
        queue.emplace(costs[neighbour] = cost(neighbour), neighbour);
      }
    }
    Terms& terms = formula_.terms();
    const unsigned width = std::max(2U, static_cast<unsigned>(std::bit_width(queue.size())));
    std::vector<Term> clocks(out_.size());
    for (const auto& [cost, vertex] : queue) clocks[vertex] = terms.variable(width);
    for (const auto& [cost, from] : queue) {
      for (const auto& [to, edge] : out_[from])
        formula_.add({!edge.present, terms.apply(Op::Ult, clocks[from], clocks[to])});
    }
  }

 private:
  struct Edge {
    Term present = kFalse;
    bool is_own = false;  // a variable that may be implied by more
  };

  size_t cost(Vertex vertex) const { return in_[vertex].size() * out_[vertex].size(); }

  // The edge is present when both conditions hold.
  void connect(Vertex from, Vertex to, Term first, Term second) {
    if (first == kFalse || second == kFalse) return;
    if (from == to) return formula_.add({!first, !second});
    in_[to].insert(from);
    Edge& edge = out_[from][to];
    if (first == kTrue) std::swap(first, second);
    if (edge.present == kTrue || (second == kTrue && edge.present == first)) return;
    if (second == kTrue && (edge.present == kFalse || first == kTrue)) {
      edge = {first};
      return;
    }
    if (!edge.is_own) {
      const Term own = formula_.fresh();
      formula_.add({!edge.present, own});
      edge = {own, true};
    }
    formula_.add({!first, !second, edge.present});
  }

  std::vector<Vertex> eliminate(Vertex vertex) {
    std::vector<Vertex> neighbours(in_[vertex].begin(), in_[vertex].end());
    for (const Vertex from : neighbours) {
      const Term enters = out_[from].extract(vertex).mapped().present;
      for (const auto& [to, leaves] : out_[vertex]) connect(from, to, enters, leaves.present);
    }
    for (const auto& [to, leaves] : out_[vertex]) {
      in_[to].erase(vertex);
      neighbours.push_back(to);
    }
    out_[vertex].clear();
    in_[vertex].clear();
    return neighbours;
  }

  Formula& formula_;
  std::vector<std::map<Vertex, Edge>> out_;
  std::vector<std::set<Vertex>> in_;
};

}  // namespace

void require_acyclic(Formula& formula, const Graph& graph) { Elimination(formula, graph).run(); }

std::vector<Vertex> topological_order(const Successors& graph) {
  std::vector<uint32_t> waiting(graph.size());
  for (const auto& successors : graph) {
    for (const Vertex to : successors) ++waiting[to];
  }
  std::priority_queue<Vertex, std::vector<Vertex>, std::greater<>> ready;
  for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (waiting[vertex] == 0) ready.push(vertex);
  }
  std::vector<Vertex> sorted;
  while (!ready.empty()) {
    sorted.push_back(ready.top());
    ready.pop();
    for (const Vertex to : graph[sorted.back()]) {
      if (--waiting[to] == 0) ready.push(to);
    }
  }
  return sorted;
}

// Every vertex that was left out has a predecessor that was too, so walking backwards must come round.
std::vector<Vertex> find_cycle(const Successors& graph, const std::vector<Vertex>& sorted) {
  std::vector<bool> is_sorted(graph.size());
  for (const Vertex vertex : sorted) is_sorted[vertex] = true;
  std::vector<Vertex> predecessor(graph.size());
  Vertex at = 0;
  for (Vertex from = 0; from < graph.size(); ++from) {
    if (is_sorted[from]) continue;
    at = from;
    for (const Vertex to : graph[from]) predecessor[to] = from;
  }
  for (size_t step = 0; step < graph.size(); ++step) at = predecessor[at];
  std::vector<Vertex> cycle{at};
  while (predecessor[cycle.back()] != at) cycle.push_back(predecessor[cycle.back()]);
  std::ranges::reverse(cycle);
  return cycle;
}

}  // namespace gpubmc::encoder
