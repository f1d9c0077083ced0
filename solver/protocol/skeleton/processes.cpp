#include "solver/protocol/skeleton/processes.hpp"

#include <numeric>
#include <set>

namespace gpubmc::protocol {
namespace {

using encoder::Node;
using encoder::Term;

constexpr uint32_t kNoVertex = UINT32_MAX;

class Partition {
 public:
  explicit Partition(size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  uint32_t find(uint32_t at) {
    while (parents_[at] != at) at = parents_[at] = parents_[parents_[at]];
    return at;
  }
  // Either may be kNoVertex. The result is in the part of both.
  uint32_t unite(uint32_t a, uint32_t b) {
    if (a == kNoVertex || b == kNoVertex) return std::min(a, b);
    a = find(a);
    b = find(b);
    return parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<uint32_t> parents_;
};

void unite_by_values(Partition& parts, const encoder::Program& program, const Roles& roles,
                     const std::vector<Vertex>& graph) {
  encoder::Terms& terms = *program.terms;
  std::unordered_map<encoder::TermId, uint32_t> readers;  // of the values that a term is made of
  for (uint32_t at = 0; at < graph.size(); ++at) {
    const Term loaded = program[graph[at].nodes[0]].loaded;
    if (graph[at].role == Role::Word && loaded.exists()) readers[loaded.node] = at;
  }
  const auto reader_of = [&](Term term) { return term.is_constant() ? kNoVertex : readers.at(term.node); };
  const auto use = [&](uint32_t user, Term root) {
    encoder::bottom_up(
        terms, root, [&](Term term) { return readers.contains(term.node); },
        [&](Term term) {
          uint32_t reader = kNoVertex;
          for (const Term argument : terms[term].arguments) reader = parts.unite(reader, reader_of(argument));
          readers[term.node] = reader;
        });
    parts.unite(user, reader_of(root));
  };
  for (uint32_t at = 0; at < graph.size(); ++at) {
    for (const Arc& arc : graph[at].in) use(at, arc.guard);
    if (graph[at].role == Role::None) continue;
    for (const encoder::NodeId id : graph[at].nodes) {
      const Node& node = program[id];
      for (const Term term : {node.guard, node.extent.offset}) use(at, term);
      if (graph[at].role == Role::Word) {
        for (const Term term : {node.writes, node.stored}) use(at, term);
      }
      if (roles[id].stop != nullptr) use(at, roles[id].stop->by_chance);
    }
  }
}

// The threads that update a word atomically which another of their block does too.
std::set<ThreadId> rivals_in_blocks(const encoder::Program& program, const Roles& roles,
                                    const std::vector<Vertex>& graph) {
  std::map<std::tuple<Place, ObjectId, int64_t, int64_t>, std::set<ThreadId>> writers;
  for (const Vertex& vertex : graph) {
    const Node& node = program[vertex.nodes[0]];
    if (vertex.role != Role::Word || !roles[vertex.nodes[0]].is_strong || !node.may_write()) continue;
    writers[{unit_of(Scope::Block, node.place), node.object, node.extent.range.first, node.extent.range.last}].insert(
        node.thread);
  }
  std::set<ThreadId> rivals;
  for (const auto& [word, threads] : writers) {
    if (threads.size() > 1) rivals.insert(threads.begin(), threads.end());
  }
  return rivals;
}

}  // namespace

std::vector<std::vector<uint32_t>> find_processes(const encoder::Program& program, const Roles& roles,
                                                  const std::vector<Vertex>& graph) {
  Partition parts(graph.size());
  const std::set<ThreadId> rivals = rivals_in_blocks(program, roles, graph);
  const auto node_of = [&](uint32_t vertex) -> const Node& { return program[graph[vertex].nodes[0]]; };
  std::unordered_map<ThreadId, uint32_t> threads;
  for (uint32_t at = 0; at < graph.size(); ++at) {
    for (const encoder::NodeId id : graph[at].nodes) {
      const ThreadId thread = program[id].thread;
      if (thread != kNone<ThreadId>) parts.unite(at, threads.try_emplace(thread, at).first->second);
    }
    for (const Arc& arc : graph[at].in) {
      if (distance(node_of(at).place, node_of(arc.vertex).place) <= Scope::Block &&
          !rivals.contains(node_of(at).thread) && !rivals.contains(node_of(arc.vertex).thread))
        parts.unite(at, arc.vertex);
    }
  }
  unite_by_values(parts, program, roles, graph);
  std::vector<std::vector<uint32_t>> processes;
  std::vector<uint32_t> process_of(graph.size());
  for (uint32_t at = 0; at < graph.size(); ++at) {
    if (parts.find(at) == at) {
      process_of[at] = processes.size();
      processes.emplace_back();
    }
    processes[process_of[parts.find(at)]].push_back(at);
  }
  return processes;
}

}  // namespace gpubmc::protocol
