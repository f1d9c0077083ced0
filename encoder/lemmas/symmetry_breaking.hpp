// Part of the reduction `symmetry`: imposes the orders that reduce/symmetry.hpp found may be assumed.
#pragma once

#include "encoder/axioms/locations.hpp"

namespace gpubmc::encoder {

class SymmetryBreaking {
 public:
  SymmetryBreaking(EncodingContext& encoding, const Locations& locations);

  // With two ordered writes, the accesses of their threads to the same bytes are ordered too: those up to the earlier
  // write precede those from the later write on.
  std::optional<bool> fixed_order(NodeId a, NodeId b) const;

 private:
  struct Rank {
    uint32_t order = 0;   // in DerivedFacts::symmetry_orders
    uint32_t thread = 0;  // in SymmetryOrder::writes
    bool is_up_to_write = false;
    bool is_from_write = false;
  };

  std::unordered_map<NodeId, Rank> ranks_;
};

}  // namespace gpubmc::encoder
