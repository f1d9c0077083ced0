// The axiom of coherence: hb; eco? is irreflexive.
#pragma once

#include <set>

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

// Where an access happens before one that it is bound to (Locations::are_bound), it comes first in their order. That is
// the whole axiom wherever accesses that overlap have the same extent.
void require_coherence(Relations& relations);

// The rest of it. A wide access can connect two others that share no byte, so that `eco` relates them by a longer path.
// There are exponentially many such paths, so only those that occur in a model are held against `hb`.
class MixedSizeCoherence {
 public:
  explicit MixedSizeCoherence(Relations& relations) : relations_(relations) {}

  // False if the formula has the clauses for all paths in the history already.
  bool require_for(const History& history, Valuation& model);

 private:
  bool forbid_closing(const std::vector<NodeId>& path);

  Relations& relations_;
  std::set<std::vector<NodeId>> paths_;
  std::map<NodeId, HappensBefore::Future> futures_;
};

}  // namespace gpubmc::encoder
