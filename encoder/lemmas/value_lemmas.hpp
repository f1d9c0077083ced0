// Part of the reduction `values`: what reduce/value_ranges.hpp found about the order of writes, as clauses.
#pragma once

#include "encoder/lemmas/counter_lemmas.hpp"

namespace gpubmc::encoder {

void add_forced_coherence(EncodingContext& encoding, CoherenceOrder& order);
// An addition that cannot wrap reads at least what each earlier one wrote. A counter's positions say that already.
void add_monotone_updates(EncodingContext& encoding, CoherenceOrder& order, const CounterLemmas& counters);

}  // namespace gpubmc::encoder
