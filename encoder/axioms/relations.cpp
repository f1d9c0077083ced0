#include "encoder/axioms/relations.hpp"

#include "encoder/lemmas/mutexes.hpp"

#include <algorithm>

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

Communication& Relations::communication() {
  if (!communication_) communication_.emplace(program, options, cohorts, static_order, formula);
  return *communication_;
}

HappensBefore& Relations::happens_before(Space space) {
  if (!synchronisation_) {
    synchronisation_ = synchronises_with(program, communication(), formula.budget());
    if (options.uses(Reduction::Locks))
      hand_over_mutexes(program, cohorts, communication(), static_order, formula, *synchronisation_);
  }
  std::optional<HappensBefore>& relation = happens_before_[static_cast<size_t>(space)];
  if (!relation) relation.emplace(program, options, *synchronisation_, space, formula);
  return *relation;
}

void require_coherence(Relations& relations) {
  const Program& program = relations.program;
  Communication& communication = relations.communication();
  // The accesses of a segment have one future, but for each other.
  std::map<std::pair<Space, Vertex>, std::vector<NodeId>> by_exit;
  for (const Location& location : communication.locations()) {
    for (const NodeId access : location.accesses) {
      const Space space = program[access].space;
      const Vertex exit = relations.happens_before(space).segments().exit(access);
      if (exit != kNowhere) by_exit[{space, exit}].push_back(access);
    }
  }
  for (const auto& [where, accesses] : by_exit) {
    const Space space = where.first;
    const HappensBefore& hb = relations.happens_before(space);
    std::optional<HappensBefore::Future> future;
    for (const NodeId a : accesses) {
      relations.formula.budget().check();
      for (const NodeId b : communication.rivals(a)) {
        if (relations.static_order.either_way(a, b, space)) continue;
        if (!future) future = hb.future(a);
        const Term follows = future->entering(b);
        if (follows == kFalse) continue;
        relations.formula.add({!follows, !program[a].guard, !program[b].guard, !communication.are_bound(a, b),
                               communication.before(a, b)});
      }
    }
  }
}

void require_no_thin_air(Relations& relations) {
  Communication& communication = relations.communication();
  communication.choose_all_sources();
  std::vector<ExtraLink> reads_from;
  for (const Location& location : communication.locations()) {
    for (const NodeId read : location.accesses) {
      for (const Piece& piece : communication.pieces(read)) {
        for (const auto& [write, chosen] : piece.sources) {
          if (write != kNone<NodeId> && !relations.static_order.before(write, read, relations.program[read].space))
            reads_from.push_back({write, read, chosen});
        }
      }
    }
  }
  require_acyclic_with_links(relations, reads_from, true);
}

void require_interleaving(Relations& relations) {
  Communication& communication = relations.communication();
  std::vector<ExtraLink> steps;
  for (const Location& location : communication.locations()) {
    for (const NodeId a : location.accesses) {
      for (const NodeId b : communication.rivals(a)) {
        if (relations.static_order.either_way(a, b, relations.program[a].space)) continue;
        Term guard = kTrue;
        for (const Term part : communication.communicates(a, b)) guard = relations.terms.both(guard, part);
        if (guard != kFalse) steps.push_back({a, b, guard});
      }
    }
  }
  require_acyclic_with_links(relations, steps, false);
}

}  // namespace gpubmc::encoder
