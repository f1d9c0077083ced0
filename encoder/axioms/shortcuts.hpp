// The only points at which encoder/lemmas can change the encoding. This base class changes nothing, so the files of
// this folder, read with these defaults in mind, are the plain encoding that `--no-reduce` gives.
#pragma once

#include "encoder/axioms/reads_from.hpp"

namespace gpubmc::encoder {

class Relations;

class Shortcuts {
 public:
  virtual ~Shortcuts() = default;

  // These may add clauses that lose no finding.
  virtual void after_order(EncodingContext& /*encoding*/, const Locations& /*locations*/, CoherenceOrder& /*order*/) {}
  virtual void after_sources(const Location& /*location*/, const ReadsFrom& /*reads_from*/, bool /*is_complete*/) {}
  virtual void after_coherence(Relations& /*relations*/) {}

  // Whether `a` comes before `b` in the order of their location, if that has been fixed.
  virtual std::optional<bool> fixed_order(NodeId /*a*/, NodeId /*b*/) const { return std::nullopt; }
  // May remove writes that the read cannot take in any coherent execution. Says if it cannot take the initial value.
  virtual bool drop_sources(NodeId /*read*/, std::vector<NodeId>& /*writes*/) { return false; }
  // A condition for reading from the write that stands in for the equality of their values, or no term.
  virtual Term source_condition(NodeId /*write*/, NodeId /*read*/) { return {}; }
  // Whether a read's value, and the writes whose release sequences reach it, are known without choosing its source.
  virtual bool is_summarised(NodeId /*read*/) const { return false; }
  virtual std::vector<Source> summarised_sources(NodeId /*read*/) { return {}; }
};

}  // namespace gpubmc::encoder
