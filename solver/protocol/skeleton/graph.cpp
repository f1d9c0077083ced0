#include "solver/protocol/skeleton/graph.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "solver/protocol/skeleton/interner.hpp"

namespace gpubmc::protocol {
namespace {

using encoder::kTrue;
using encoder::Node;
using encoder::NodeId;
using Graph = std::vector<Vertex>;

void tidy(std::vector<Arc>& arcs) {
  std::ranges::sort(arcs);
  arcs.erase(std::ranges::unique(arcs).begin(), arcs.end());
}

std::vector<std::vector<Arc>> arcs_out(const Graph& graph) {
  std::vector<std::vector<Arc>> out(graph.size());
  for (uint32_t to = 0; to < graph.size(); ++to) {
    for (const Arc& arc : graph[to].in) out[arc.vertex].push_back({to, arc.guard, arc.orders});
  }
  return out;
}

bool is_fixed_data(const Node& node, const NodeRole& role) {
  return role.role == Role::Data && node.kind == Node::Kind::Access && node.extent.offset.is_constant();
}

// A vertex for each node, but one for a run of a thread's accesses to data.
Graph of_runs(const encoder::Program& program, const Roles& roles) {
  std::vector<encoder::Link> links = program.links;
  std::ranges::stable_sort(links, {}, &encoder::Link::to);
  std::vector<uint32_t> fan_out(program.nodes.size());
  for (const encoder::Link& link : links) ++fan_out[index(link.from)];
  Graph graph;
  std::vector<uint32_t> vertex_of;
  for (auto link = links.begin(); const Node& node : program.nodes) {
    const auto id = make_id<NodeId>(vertex_of.size());
    const auto first = link;
    while (link != links.end() && link->to == id) ++link;
    if (link - first == 1 && first->guard == kTrue && fan_out[index(first->from)] == 1) {
      const Node& before = program[first->from];
      if (is_fixed_data(node, roles[id]) && is_fixed_data(before, roles[first->from]) && before.thread == node.thread &&
          before.guard == node.guard) {
        vertex_of.push_back(vertex_of[index(first->from)]);
        graph[vertex_of.back()].nodes.push_back(id);
        continue;
      }
    }
    vertex_of.push_back(graph.size());
    Vertex& vertex = graph.emplace_back(Vertex{roles[id].role, {id}});
    for (const encoder::Link& in : std::span(first, link))
      vertex.in.push_back({vertex_of[index(in.from)], in.guard, roles.orders(in)});
  }
  return graph;
}

void append_arcs(Key& key, std::vector<Arc> arcs, const std::vector<uint32_t>& labels) {
  for (Arc& arc : arcs) arc.vertex = labels[arc.vertex];
  tidy(arcs);
  for (const Arc& arc : arcs) append(key, arc.vertex, arc.guard.node, arc.guard.addend, arc.orders);
}

// Equal for vertices of one block that do the same kind of thing after the same vertices.
std::vector<uint32_t> labels_by_past(const Graph& graph, const encoder::Program& program, const Roles& roles) {
  std::unordered_map<ThreadId, NodeId> first_word;
  for (const Vertex& vertex : graph) {
    if (vertex.role == Role::Word) first_word.try_emplace(program[vertex.nodes[0]].thread, vertex.nodes[0]);
  }
  Interner interner;
  std::vector<uint32_t> labels;
  Key key;
  for (const Vertex& vertex : graph) {
    const Node& node = program[vertex.nodes[0]];
    key.clear();
    if (node.kind == Node::Kind::SyncPoint || first_word.contains(node.thread)) {
      append(key, labels.size());
    } else {
      const encoder::Term guard = vertex.role == Role::None ? kTrue : node.guard;
      append(key, vertex.role, node.place.device, node.place.block, guard.node, guard.addend,
             node.extent.offset.is_constant(), node.kind == Node::Kind::Free);
      if (const encoder::Stop* stop = roles[vertex.nodes[0]].stop)
        append(key, stop->ending, stop->bound, stop->by_chance.node, stop->by_chance.addend);
      append_arcs(key, vertex.in, labels);
    }
    labels.push_back(interner(key));
  }
  return labels;
}

// Merges the vertices that have the same past and the same future.
Graph merge_parallel(const Graph& graph, const std::vector<uint32_t>& past) {
  const std::vector<std::vector<Arc>> out = arcs_out(graph);
  Interner interner;
  std::vector<uint32_t> labels(graph.size());
  std::vector<uint32_t> alike(graph.size());
  Key key;
  for (size_t at = graph.size(); at-- > 0;) {
    key.assign({past[at]});
    append_arcs(key, out[at], labels);
    labels[at] = interner(key);
    ++alike[past[at]];
  }
  std::vector<uint32_t> order(graph.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t at) { return past[at]; });
  Graph merged;
  std::vector<uint32_t> vertex_of(graph.size(), UINT32_MAX);  // by label
  for (const uint32_t at : order) {
    if (vertex_of[labels[at]] == UINT32_MAX) {
      vertex_of[labels[at]] = merged.size();
      merged.push_back({.role = graph[at].role, .is_parallel = alike[past[at]] > 1});
    }
    Vertex& vertex = merged[vertex_of[labels[at]]];
    vertex.nodes.insert(vertex.nodes.end(), graph[at].nodes.begin(), graph[at].nodes.end());
    for (const Arc& arc : graph[at].in) vertex.in.push_back({vertex_of[labels[arc.vertex]], arc.guard, arc.orders});
  }
  return merged;
}

// `arcs` has those on one side of each vertex, and `order` visits their far ends first. A vertex that does nothing and
// has at most one arc there is skipped by the arcs that lead to it. The result says which are.
template <class Order>
std::vector<bool> bypass(const Graph& graph, std::vector<std::vector<Arc>>& arcs, Order order) {
  std::vector<bool> is_bypassed(graph.size());
  for (const uint32_t at : order) {
    std::vector<Arc>& own = arcs[at];
    std::erase_if(own, [&](const Arc& arc) { return is_bypassed[arc.vertex] && arcs[arc.vertex].empty(); });
    for (Arc& arc : own) {
      if (is_bypassed[arc.vertex])
        arc = {arcs[arc.vertex][0].vertex, arc.guard, arc.orders && arcs[arc.vertex][0].orders};
    }
    tidy(own);
    const auto can_stand_in = [&](const Arc& arc) {
      return arc.guard == kTrue && (graph[at].is_parallel || !graph[arc.vertex].is_parallel);
    };
    is_bypassed[at] = graph[at].role == Role::None && own.size() <= 1 && std::ranges::all_of(own, can_stand_in);
  }
  return is_bypassed;
}

Graph without(Graph graph, const std::vector<bool>& is_dropped) {
  Graph kept;
  std::vector<uint32_t> moved_to(graph.size());
  for (size_t at = 0; at < graph.size(); ++at) {
    if (is_dropped[at]) continue;
    moved_to[at] = kept.size();
    for (Arc& arc : graph[at].in) arc.vertex = moved_to[arc.vertex];
    kept.push_back(std::move(graph[at]));
  }
  return kept;
}

Graph bypass_forwards(Graph graph) {
  std::vector<std::vector<Arc>> in;
  for (Vertex& vertex : graph) in.push_back(std::move(vertex.in));
  const std::vector<bool> is_bypassed = bypass(graph, in, std::views::iota(size_t{0}, graph.size()));
  for (size_t at = 0; at < graph.size(); ++at) graph[at].in = std::move(in[at]);
  return without(std::move(graph), is_bypassed);
}

Graph bypass_backwards(Graph graph) {
  std::vector<std::vector<Arc>> out = arcs_out(graph);
  const std::vector<bool> is_bypassed =
      bypass(graph, out, std::views::iota(size_t{0}, graph.size()) | std::views::reverse);
  for (Vertex& vertex : graph) vertex.in.clear();
  for (uint32_t from = 0; from < graph.size(); ++from) {
    if (is_bypassed[from]) continue;
    for (const Arc& arc : out[from]) graph[arc.vertex].in.push_back({from, arc.guard, arc.orders});
  }
  return without(std::move(graph), is_bypassed);
}

}  // namespace

std::vector<Vertex> condense(const encoder::Program& program, const Roles& roles, const Budget& budget) {
  Graph graph = of_runs(program, roles);
  budget.check();
  graph = merge_parallel(graph, labels_by_past(graph, program, roles));
  budget.check();
  return bypass_backwards(bypass_forwards(std::move(graph)));
}

}  // namespace gpubmc::protocol
