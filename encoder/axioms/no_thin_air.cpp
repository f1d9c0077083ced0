#include "encoder/axioms/no_thin_air.hpp"

#include "encoder/formula/acyclic.hpp"

namespace gpubmc::encoder {
namespace {

template <class Counts>
void add_communication(Relations& relations, std::vector<Link>& steps, Counts counts) {
  const Program& program = relations.program;
  for (const Location& location : relations.locations().all()) {
    for (const NodeId a : location.accesses) {
      for (const NodeId b : relations.locations().rivals(a)) {
        if (!counts(program[a], program[b]) || relations.static_order.either_way(a, b, program[a].space)) continue;
        Term guard = kTrue;
        for (const Term part : relations.order().communicates(a, b)) guard = relations.terms.both(guard, part);
        if (guard != kFalse) steps.push_back({a, b, guard});
      }
    }
  }
}

void require_acyclic_with_links(Relations& relations, const std::vector<Link>& extra, bool with_exits) {
  std::vector<bool> pinned(relations.program.nodes.size(), !relations.options.uses(Reduction::Segments));
  for (const Link& link : extra) pinned[index(link.from)] = pinned[index(link.to)] = true;
  Segments segments(relations.program, std::nullopt, pinned, with_exits);
  for (const Link& link : extra)
    segments.graph[segments.exit(link.from)].push_back({segments.exit(link.to), link.guard});
  require_acyclic(relations.formula, segments.graph);
}

}  // namespace

std::vector<Link> reads_from_steps(Relations& relations) {
  relations.communication().choose_all_sources();
  std::vector<Link> steps;
  for (const Location& location : relations.locations().all()) {
    for (const NodeId read : location.accesses) {
      for (const Piece& piece : relations.reads_from().pieces(read)) {
        for (const auto& [write, chosen] : piece.sources) {
          if (write != kNone<NodeId> && !relations.static_order.before(write, read, relations.program[read].space))
            steps.push_back({write, read, chosen});
        }
      }
    }
  }
  return steps;
}

void require_no_thin_air(Relations& relations) {
  require_acyclic_with_links(relations, reads_from_steps(relations), true);
}

void require_agents_order(Relations& relations) {
  const Program& program = relations.program;
  std::vector<Link> steps = reads_from_steps(relations);
  add_communication(relations, steps, [&](const Node& a, const Node& b) {
    return (a.agent != kNoAgent || b.agent != kNoAgent) && (!a.is_atomic() || !b.is_atomic());
  });
  if (!program.agents.empty()) require_acyclic_with_links(relations, steps, true);
}

void require_interleaving(Relations& relations) {
  std::vector<Link> steps;
  add_communication(relations, steps, [](const Node&, const Node&) { return true; });
  require_acyclic_with_links(relations, steps, false);
}

}  // namespace gpubmc::encoder
