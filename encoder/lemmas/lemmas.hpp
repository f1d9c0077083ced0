// Everything that only makes the solver faster, attached to the encoding at the points that Shortcuts offers. With all
// reductions off it adds nothing.
#pragma once

#include "encoder/axioms/shortcuts.hpp"
#include "encoder/lemmas/counter_lemmas.hpp"
#include "encoder/lemmas/symmetry_breaking.hpp"

namespace gpubmc::encoder {

class Lemmas final : public Shortcuts {
 public:
  void after_order(EncodingContext& encoding, const Locations& locations, CoherenceOrder& order) override;
  void after_sources(const Location& location, const ReadsFrom& reads_from, bool is_complete) override;
  void after_coherence(Relations& relations) override;

  std::optional<bool> fixed_order(NodeId a, NodeId b) const override { return symmetry_->fixed_order(a, b); }
  bool drop_sources(NodeId read, std::vector<NodeId>& writes) override;
  Term source_condition(NodeId write, NodeId read) override { return counters_->source_condition(write, read); }
  bool is_summarised(NodeId read) const override { return counters_->is_summarised(read); }
  std::vector<Source> summarised_sources(NodeId read) override { return counters_->summarised_sources(read); }

 private:
  // All are set by after_order(), which is called before any of the others.
  EncodingContext* encoding_ = nullptr;
  CoherenceOrder* order_ = nullptr;
  std::optional<SymmetryBreaking> symmetry_;
  std::optional<CounterLemmas> counters_;
};

}  // namespace gpubmc::encoder
