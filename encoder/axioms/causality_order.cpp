#include "encoder/axioms/causality_order.hpp"

namespace gpubmc::encoder {

Term CausalityOrder::happens_before(NodeId a, NodeId b) {
  const auto [future, is_new] = futures_.try_emplace(a);
  if (is_new) future->second = hb_.future(a);
  return future->second[b];
}

const std::map<NodeId, Term>& CausalityOrder::observers(NodeId write) {
  const auto [entry, is_new] = observers_.try_emplace(write);
  std::map<NodeId, Term>& observes = entry->second;
  const Program& program = encoding_.program;
  if (!is_new || !program[write].may_write() || !program[write].is_atomic()) return observes;
  for (const NodeId read : communication_.locations.rivals(write)) {
    if (program[read].reads() && program[read].is_atomic()) observes[read] = encoding_.formula.fresh();
  }
  for (const auto& [read, holds] : observes) {
    for (const auto& [source, chosen] : communication_.reads_from.release_sources(read)) {
      if (inclusive(program[source], program[read]) && (source == write || observes.contains(source)))
        encoding_.formula.add({!chosen, source == write ? kFalse : !observes.at(source), holds});
    }
  }
  return observes;
}

Term CausalityOrder::before(NodeId a, NodeId b) {
  Term& holds = pairs_[{a, b}];
  if (holds.exists()) return holds;
  encoding_.formula.budget().check();
  holds = happens_before(a, b);
  for (const auto& [read, observes] : observers(a)) {
    if (read != b && holds != kTrue && !encoding_.program[read].instruction->access.is_reduction)
      holds = encoding_.terms.either(holds, encoding_.terms.both(observes, happens_before(read, b)));
  }
  return holds;
}

}  // namespace gpubmc::encoder
