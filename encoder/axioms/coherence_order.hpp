// `co` and `rb`. The accesses to a byte, reads included, are in one total order, with a Boolean for each pair. Its
// writes are `co`, and a read stands after its source and before the next write, so `rb` is the order from reads to
// writes. A read-modify-write has a single place in it, which is the axiom of atomicity.
#pragma once

#include "encoder/axioms/locations.hpp"

namespace gpubmc::encoder {

class CoherenceOrder {
 public:
  CoherenceOrder(EncodingContext& encoding, const Locations& locations) : encoding_(encoding), locations_(locations) {}

  // Meaningful when both are executed and overlap.
  Term before(NodeId a, NodeId b);
  // The same, if it is a constant.
  std::optional<bool> known_order(NodeId a, NodeId b);
  // The same in a model. Nothing if the two do not constrain each other there, or the formula has not spoken of them.
  std::optional<bool> modelled_order(Valuation& model, NodeId a, NodeId b);
  // The conjuncts of a step of `eco` on one byte: of `rf`, `co` or `rb`, or of their compositions.
  std::array<Term, 5> communicates(NodeId a, NodeId b);

  // Transitivity: none of the triangles in which this access has the lowest id is a cycle.
  void forbid_triangles(NodeId a);
  void forbid_cycle(std::span<const NodeId> cycle);

  // The value left when all accesses are over.
  Term final_value(const InitialContents& initial, const Extent& extent);

 private:
  EncodingContext& encoding_;
  const Locations& locations_;
  const Program& program_ = encoding_.program;
  const AddressClasses& classes_ = encoding_.classes;
  Terms& terms_ = encoding_.terms;
  Formula& formula_ = encoding_.formula;
  std::unordered_map<uint64_t, Term> inversions_;  // by pair: the later node comes first
};

}  // namespace gpubmc::encoder
