#include "encoder/lemmas/lemmas.hpp"

#include "encoder/lemmas/constant_reads.hpp"
#include "encoder/lemmas/source_lemmas.hpp"
#include "encoder/lemmas/value_lemmas.hpp"

namespace gpubmc::encoder {

// These rest on Program::derived, which has nothing from a reduction that is off.
void Lemmas::after_order(EncodingContext& encoding, const Locations& locations, CoherenceOrder& order) {
  encoding_ = &encoding;
  order_ = &order;
  symmetry_.emplace(encoding, locations);
  add_forced_coherence(encoding, order);
  counters_.emplace(encoding, order);
  add_monotone_updates(encoding, order, *counters_);
}

void Lemmas::after_sources(const Location& location, const ReadsFrom& reads_from, bool is_complete) {
  if (!encoding_->options.uses(Reduction::Lemmas)) return;
  const uint64_t clauses = encoding_->formula.size();
  keep_updates_apart(*encoding_, reads_from, location);
  if (!is_complete) order_sources_before_later_writes(*encoding_, *order_, reads_from, location);
  encoding_->context.applied(Reduction::Lemmas, "clauses about rf", encoding_->formula.size() - clauses);
}

void Lemmas::after_coherence(Relations& relations) {
  if (relations.options.encoding == Encoding::Lazy && relations.options.uses(Reduction::Values))
    fix_constant_reads(relations);
}

bool Lemmas::drop_sources(NodeId read, std::vector<NodeId>& writes) {
  return encoding_->options.uses(Reduction::Subsumption) && drop_overwritten_sources(*encoding_, *order_, read, writes);
}

}  // namespace gpubmc::encoder
