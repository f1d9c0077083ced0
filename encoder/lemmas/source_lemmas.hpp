// Facts about `rf` that the order of a location implies, but only by a long way round.
#pragma once

#include "encoder/axioms/reads_from.hpp"

namespace gpubmc::encoder {

// Part of the reduction `subsumption`: a read cannot take a write that another surely overwrites first. `writes` has
// the latest first. Says whether the initial value is surely overwritten too.
bool drop_overwritten_sources(EncodingContext& encoding, CoherenceOrder& order, NodeId read,
                              std::vector<NodeId>& writes);

// The others are part of the reduction `lemmas`. No two updates read the same write.
void keep_updates_apart(EncodingContext& encoding, const ReadsFrom& reads_from, const Location& location);
// A write that follows a read in its thread follows the read's source too. Of the cubic clauses that a large location
// lacks, these are the ones that most proofs turn on.
void order_sources_before_later_writes(EncodingContext& encoding, CoherenceOrder& order, const ReadsFrom& reads_from,
                                       const Location& location);

}  // namespace gpubmc::encoder
