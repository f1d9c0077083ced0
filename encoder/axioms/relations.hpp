// The relations of a program. Each is encoded when a question first needs it, and many programs need none.
#pragma once

#include "encoder/axioms/causality_order.hpp"

namespace gpubmc::encoder {

class Relations : public EncodingContext {
 public:
  Relations(const Program& unrolled, Context& check, Formula& target, Shortcuts& lemmas)
      : EncodingContext{unrolled, check, target, lemmas} {}

  Communication& communication();
  const Locations& locations() { return communication().locations; }
  CoherenceOrder& order() { return communication().order; }
  ReadsFrom& reads_from() { return communication().reads_from; }
  HappensBefore& happens_before(Space space);
  // Where observed writes precede, and where seq_cst fences synchronise.
  CausalityOrder& causality(Space space);
  const std::vector<Link>& fence_steps();

  // Can hold exactly when nothing puts the access before the other node; see HappensBefore::separable.
  Term may_not_precede(NodeId access, NodeId other, size_t which_set);
  // Whether the read takes its value from that write, or from a later one.
  Term has_seen(NodeId read, NodeId write);

 private:
  std::optional<Communication> communication_;
  std::optional<Synchronisation> synchronisation_;
  std::array<std::optional<HappensBefore>, 2> happens_before_;  // by space
  std::array<std::optional<CausalityOrder>, 2> causality_;
  std::optional<std::vector<Link>> fence_steps_;
};

}  // namespace gpubmc::encoder
