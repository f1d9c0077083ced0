// PTX's causality order: cause = hb ∪ obs; hb, where obs = (rf ∩ incl); (rmw; (rf ∩ incl))*. As with `hb`, every use is
// negative, so the solver need only be kept from leaving a pair out.
#pragma once

#include "encoder/axioms/happens_before.hpp"

namespace gpubmc::encoder {

class CausalityOrder {
 public:
  CausalityOrder(EncodingContext& encoding, Communication& communication, HappensBefore& hb)
      : encoding_(encoding), communication_(communication), hb_(hb) {}

  // From an access to another node of its address space.
  Term before(NodeId a, NodeId b);
  // All of it that starts at the read of an update.
  Term happens_before(NodeId a, NodeId b);

 private:
  const std::map<NodeId, Term>& observers(NodeId write);

  EncodingContext& encoding_;
  Communication& communication_;
  HappensBefore& hb_;
  std::unordered_map<NodeId, HappensBefore::Future> futures_;
  std::unordered_map<NodeId, std::map<NodeId, Term>> observers_;
  std::map<std::pair<NodeId, NodeId>, Term> pairs_;
};

}  // namespace gpubmc::encoder
