#include "encoder/lemmas/ordered_accesses.hpp"

#include <algorithm>

namespace gpubmc::encoder {
namespace {

constexpr unsigned kMaxFailedProofs = 2;  // a model costs much more than a refutation

}  // namespace

OrderedAccesses::OrderedAccesses(Relations& relations) : relations_(relations), program_(relations.program) {
  if (!relations.options.uses(Reduction::Locks) ||
      (program_.derived.symmetry_orders.empty() && program_.derived.forced_coherence.empty()))
    return;
  const auto is_plain_write = [&](NodeId access) {
    return program_[access].may_write() && !program_[access].is_atomic();
  };
  for (AddressClassId id = 0; id < relations.classes.size() && failed_proofs_ < kMaxFailedProofs; ++id) {
    const AddressClass& address_class = relations.classes[id];
    if (std::ranges::count_if(address_class.accesses, is_plain_write) < 2) continue;
    const std::vector<AccessRun> sequence = runs(address_class);
    const auto is_gap = [&](const AccessRun& earlier, const AccessRun& later) {
      return !always_follows(earlier, later);
    };
    if (std::ranges::adjacent_find(sequence, is_gap) != sequence.end()) {
      relations.context.declined(Reduction::Locks,
                                 program_.where(address_class.accesses[0]) +
                                     ": the accesses here were not proved to be in the order of their threads");
      continue;
    }
    ordered_.insert(id);
    ++relations.context.stats.counts["lineups"];
    relations.context.applied(Reduction::Locks, "addresses whose accesses hb orders totally");
    if (relations.locations().is_alone(id)) pass_values_on(address_class);
  }
}

std::vector<OrderedAccesses::AccessRun> OrderedAccesses::runs(const AddressClass& address_class) {
  Terms& terms = relations_.terms;
  const Segments& segments = relations_.happens_before(program_[address_class.accesses[0]].space).segments();
  std::vector<AccessRun> found;
  for (const NodeId access : address_class.accesses) {
    const Term guard = program_[access].guard;
    if (found.empty() || segments.run(access) != segments.run(found.back().last))
      found.push_back({access, access, guard});
    found.back().last = access;
    found.back().is_visited = terms.either(found.back().is_visited, guard);
  }
  return found;
}

// Whether every execution that has the later run also has the earlier one, happening before it. The formula may still
// lack axioms, which admits more models and so can only turn the answer to no.
bool OrderedAccesses::always_follows(const AccessRun& earlier, const AccessRun& later) {
  Terms& terms = relations_.terms;
  const Space space = program_[earlier.last].space;
  const Term apart = relations_.static_order.before(earlier.last, later.first, space)
                         ? kFalse
                         : relations_.happens_before(space).separable(earlier.last, later.first, 0);
  return std::ranges::all_of(std::array{terms.both(earlier.is_visited, apart), !earlier.is_visited}, [&](Term breach) {
    const Term question = terms.both(later.is_visited, breach);
    if (refuted_.contains(question)) return true;
    if (relations_.formula.refutes(question)) return refuted_.insert(question).second;
    ++failed_proofs_;
    return false;
  });
}

void OrderedAccesses::pass_values_on(const AddressClass& address_class) {
  Terms& terms = relations_.terms;
  Term held = program_.initial.at(address_class.object).read(terms, address_class.extent);
  for (const NodeId access : address_class.accesses) {
    const Node& node = program_[access];
    if (node.loaded.exists()) relations_.formula.add({!node.guard, terms.equal(node.loaded, held)});
    if (!node.may_write()) continue;
    if (!node.stored.exists()) return;
    held = terms.select(node.writes, node.stored, held);
  }
}

}  // namespace gpubmc::encoder
