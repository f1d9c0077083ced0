#include "encoder/reduce/silent_updates.hpp"

#include <algorithm>

#include "core/ir/scope_summary.hpp"
#include "encoder/program/address_classes.hpp"

namespace gpubmc::encoder {

void mark_silent_updates(Program& program, Context& context) {
  Terms& terms = *program.terms;
  const auto writes_back = [&](const Node& node) {
    return node.observed && node.may_write() && node.loaded.exists() && node.stored.exists() &&
           terms.implies(node.writes, terms.equal(node.loaded, node.stored));
  };
  if (std::ranges::none_of(program.nodes, writes_back)) return;
  const AddressClasses classes(program, context.options);
  for (AddressClassId id = 0; id < classes.size(); ++id) {
    ScopeSummary scopes;
    std::vector<NodeId> silent;
    for (const NodeId access : classes[id].accesses) {
      const Node& node = program[access];
      if (!node.is_atomic()) continue;
      scopes.add(node.scope, node.place);
      if (writes_back(node)) silent.push_back(access);
    }
    if (silent.empty()) continue;
    if (!scopes.all_inclusive() || classes.neighbours(id).size() != 1) {
      context.declined(Reduction::Footprints,
                       program.where(silent[0]) + ": this update writes back what it read, but " +
                           (scopes.all_inclusive() ? "another address may overlap it"
                                                   : "not all atomics on its location are inclusive"));
      continue;
    }
    for (const NodeId access : silent) program.nodes[index(access)].is_silent = true;
    context.applied(Reduction::Footprints, "silent updates that are no sources", silent.size());
  }
}

}  // namespace gpubmc::encoder
