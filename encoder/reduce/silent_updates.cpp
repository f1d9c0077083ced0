#include "encoder/reduce/silent_updates.hpp"

#include <algorithm>

#include "encoder/program/address_classes.hpp"

namespace gpubmc::encoder {

void mark_copies(Program& program, const Options& options) {
  Terms& terms = *program.terms;
  const auto writes_back = [&](const Node& node) {
    return node.observed && node.may_write() && node.loaded.exists() && node.stored.exists() &&
           terms.implies(node.writes, terms.equal(node.loaded, node.stored));
  };
  if (std::ranges::none_of(program.nodes, writes_back)) return;
  const Cohorts cohorts(program, options);
  for (CohortId id = 0; id < cohorts.size(); ++id) {
    std::vector<Node*> atomics;
    for (const NodeId access : cohorts[id].accesses) {
      if (program[access].is_atomic()) atomics.push_back(&program.nodes[index(access)]);
    }
    Scope spread = Scope::Warp;
    for (const Node* node : atomics) spread = std::max(spread, distance(atomics[0]->place, node->place));
    if (std::ranges::any_of(atomics, [&](const Node* node) { return node->scope < spread; }) ||
        std::ranges::none_of(atomics, [&](const Node* node) { return writes_back(*node); }) ||
        cohorts.neighbours(id).size() != 1) {
      continue;
    }
    for (Node* node : atomics) node->is_copy = writes_back(*node);
  }
}

}  // namespace gpubmc::encoder
