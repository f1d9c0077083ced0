#include "encoder/axioms/no_thin_air.hpp"

#include "encoder/formula/acyclic.hpp"

namespace gpubmc::encoder {
namespace {

struct ExtraLink {
  NodeId from{};
  NodeId to{};
  Term guard;
};

void require_acyclic_with_links(Relations& relations, const std::vector<ExtraLink>& extra, bool with_exits) {
  std::vector<bool> pinned(relations.program.nodes.size(), !relations.options.uses(Reduction::Segments));
  for (const ExtraLink& link : extra) pinned[index(link.from)] = pinned[index(link.to)] = true;
  Segments segments(relations.program, std::nullopt, pinned, with_exits);
  for (const auto& [from, to, guard] : extra) segments.graph[segments.exit(from)].push_back({segments.exit(to), guard});
  require_acyclic(relations.formula, segments.graph);
}

}  // namespace

void require_no_thin_air(Relations& relations) {
  relations.communication().choose_all_sources();
  std::vector<ExtraLink> steps;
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
  require_acyclic_with_links(relations, steps, true);
}

void require_interleaving(Relations& relations) {
  std::vector<ExtraLink> steps;
  for (const Location& location : relations.locations().all()) {
    for (const NodeId a : location.accesses) {
      for (const NodeId b : relations.locations().rivals(a)) {
        if (relations.static_order.either_way(a, b, relations.program[a].space)) continue;
        Term guard = kTrue;
        for (const Term part : relations.order().communicates(a, b)) guard = relations.terms.both(guard, part);
        if (guard != kFalse) steps.push_back({a, b, guard});
      }
    }
  }
  require_acyclic_with_links(relations, steps, false);
}

}  // namespace gpubmc::encoder
