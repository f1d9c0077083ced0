#include "encoder/axioms/dependencies.hpp"

#include "encoder/formula/acyclic.hpp"

namespace gpubmc::encoder {
namespace {

// The reads that a term depends on, each with the condition under which it does.
using Reads = std::map<NodeId, Term>;

class TermDependencies {
 public:
  explicit TermDependencies(Relations& relations) : terms_(relations.terms), budget_(relations.context.budget) {
    const Program& program = relations.program;
    for (size_t at = 0; at < program.nodes.size(); ++at) {
      if (const Term loaded = program.nodes[at].loaded; loaded.exists() && !loaded.is_constant())
        known_[loaded.node][make_id<NodeId>(at)] = kTrue;
    }
    known_[TermId{}];
  }

  const Reads& of(Term root) {
    bottom_up(terms_, root, [&](Term term) { return known_.contains(term.node); }, [&](Term term) { compute(term); });
    return known_.at(root.node);
  }

 private:
  // An operand that the others make irrelevant may belong to a path that is not taken.
  static Term matters(const TermNode& node, size_t operand) {
    if (node.is(Op::Select) && operand > 0) return operand == 1 ? node.arguments[0] : !node.arguments[0];
    if (node.width == 1 && node.is(Op::And)) return node.arguments[1 - operand];
    if (node.width == 1 && node.is(Op::Or)) return !node.arguments[1 - operand];
    return kTrue;
  }

  void compute(Term term) {
    budget_.check();
    const TermNode node = terms_[term];
    Reads reads;
    if (node.kind == TermNode::Kind::Deferred) reads = known_.at(terms_.definition(term).node);
    for (size_t at = 0; at < node.arguments.size(); ++at) {
      for (const auto& [read, holds] : known_.at(node.arguments[at].node)) {
        Term& any = reads.try_emplace(read, kFalse).first->second;
        any = terms_.either(any, terms_.both(holds, matters(node, at)));
      }
    }
    known_[term.node] = std::move(reads);
  }

  Terms& terms_;
  const Budget& budget_;
  std::unordered_map<TermId, Reads> known_;
};

// Each node has three vertices: for its being reached, for what it reads and for what it writes.
Vertex control(NodeId node) { return 3 * index(node); }
Vertex loaded(NodeId node) { return 3 * index(node) + 1; }
Vertex stored(NodeId node) { return 3 * index(node) + 2; }

template <class Visit>
void for_each_source(Relations& relations, Visit visit) {
  for (const Location& location : relations.locations().all()) {
    for (const NodeId read : location.accesses) {
      for (const Piece& piece : relations.reads_from().pieces(read)) {
        for (const auto& [write, chosen] : piece.sources) {
          if (write != kNone<NodeId>) visit(write, read, chosen);
        }
      }
    }
  }
}

}  // namespace

void require_no_dependency_cycle(Relations& relations) {
  if (relations.locations().all().empty()) return;
  const Program& program = relations.program;
  Terms& terms = relations.terms;
  TermDependencies dependencies(relations);
  Graph graph(3 * program.nodes.size());
  const auto depend = [&](Vertex vertex, Term term, Term guard) {
    for (const auto& [read, holds] : dependencies.of(term)) {
      const Term arc = terms.both(terms.both(guard, program[read].guard), holds);
      if (arc != kFalse) graph[loaded(read)].push_back({vertex, arc});
    }
  };
  for (const Link& link : program.links) {
    if (!link.awaits_exit) graph[control(link.from)].push_back({control(link.to), link.guard});
  }
  for (size_t at = 0; at < program.nodes.size(); ++at) {
    const auto id = make_id<NodeId>(at);
    const Node& node = program[id];
    if (node.kind != Node::Kind::Access) continue;
    depend(control(id), node.guard, kTrue);
    depend(control(id), node.extent.offset, node.guard);
    if (node.stored.exists()) depend(stored(id), node.stored, node.writes);
    graph[control(id)].push_back({loaded(id), kTrue});
    graph[loaded(id)].push_back({stored(id), kTrue});
  }
  for_each_source(relations, [&](NodeId write, NodeId read, Term chosen) {
    graph[stored(write)].push_back({loaded(read), chosen});
  });
  require_acyclic(relations.formula, graph);
}

Term without_load_buffering(Relations& relations) {
  const Term holds = relations.formula.fresh();
  Graph graph(relations.program.nodes.size());
  for (const Link& link : relations.program.links) graph[index(link.from)].push_back({index(link.to), link.guard});
  for_each_source(relations, [&](NodeId write, NodeId read, Term chosen) {
    graph[index(write)].push_back({index(read), relations.terms.both(holds, chosen)});
  });
  require_acyclic(relations.formula, graph);
  return holds;
}

}  // namespace gpubmc::encoder
