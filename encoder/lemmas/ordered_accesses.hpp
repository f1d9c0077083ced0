// The reduction `locks`. If access i to an address happens before access i+1 in every execution, `hb` orders
// all of them: none race, and each read takes the last write before it. That is n queries in place of n² race queries.
// It is tried where symmetry or a forced coherence order makes threads pass a lock on in the order of their ids.
#pragma once

#include <set>

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

class OrderedAccesses {
 public:
  // Tells the formula the values of the reads that it proves ordered.
  explicit OrderedAccesses(Relations& relations);

  // Whether `hb` orders any two accesses of the class.
  bool is_totally_ordered(AddressClassId address_class) const { return ordered_.contains(address_class); }

 private:
  // Consecutive accesses of one class that share their edges of `hb`.
  struct AccessRun {
    NodeId first{};
    NodeId last{};
    Term is_visited;
  };

  std::vector<AccessRun> runs(const AddressClass& address_class);
  bool always_follows(const AccessRun& earlier, const AccessRun& later);
  void pass_values_on(const AddressClass& address_class);

  Relations& relations_;
  const Program& program_;
  std::set<AddressClassId> ordered_;
  std::set<Term> refuted_;
  unsigned failed_proofs_ = 0;
};

}  // namespace gpubmc::encoder
