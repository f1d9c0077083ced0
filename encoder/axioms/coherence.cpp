#include "encoder/axioms/coherence.hpp"

#include <algorithm>

namespace gpubmc::encoder {

void require_coherence(Relations& relations) {
  const Program& program = relations.program;
  // The accesses of one segment happen before the same events outside it, so they share a Future.
  std::map<std::pair<Space, Vertex>, std::vector<NodeId>> by_exit;
  for (const Location& location : relations.locations().all()) {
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
      for (const NodeId b : relations.locations().rivals(a)) {
        if (relations.static_order.either_way(a, b, space)) continue;
        if (!future) future = hb.future(a);
        const Term follows = future->entering(b);
        if (follows == kFalse) continue;
        relations.formula.add({!follows, !program[a].guard, !program[b].guard, !relations.locations().are_bound(a, b),
                               relations.order().before(a, b)});
      }
    }
  }
}

bool MixedSizeCoherence::require_for(const History& history, Valuation& model) {
  const Program& program = relations_.program;
  const auto is_step = [&](NodeId a, NodeId b) {
    return share_a_byte(model, program[a].extent, program[b].extent) &&
           (model.holds(program[a].writes) || model.holds(program[b].writes));
  };
  bool is_new = false;
  for (size_t start = 0; start < history.size(); ++start) {
    relations_.context.budget.check();
    // One path to each later access that `eco` reaches. A history extends `eco`, so a single pass finds them.
    std::vector<std::vector<NodeId>> paths{{history[start]}};
    for (const NodeId next : std::span(history).subspan(start + 1)) {
      const auto before = std::ranges::find_if(paths, [&](const auto& path) { return is_step(path.back(), next); });
      if (before == paths.end()) continue;
      std::vector<NodeId> path = *before;
      path.push_back(next);
      if (!model.holds(relations_.locations().are_bound(history[start], next))) is_new |= forbid_closing(path);
      paths.push_back(std::move(path));
    }
  }
  return is_new;
}

// If `eco` has these steps, the last access does not happen before the first.
bool MixedSizeCoherence::forbid_closing(const std::vector<NodeId>& path) {
  if (!paths_.insert(path).second) return false;
  const auto [future, is_new] = futures_.try_emplace(path.back());
  if (is_new) future->second = relations_.happens_before(relations_.program[path.back()].space).future(path.back());
  std::vector<Term> clause{!future->second[path.front()]};
  for (size_t at = 1; at < path.size(); ++at) {
    for (const Term part : relations_.order().communicates(path[at - 1], path[at])) clause.push_back(!part);
  }
  relations_.formula.add(clause);
  return true;
}

}  // namespace gpubmc::encoder
