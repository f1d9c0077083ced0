// PTX's axioms on each location, where `co` orders only the writes that are morally strong or in causality order.
// CoherenceOrder is then a total order of the writes alone, which extends `co`, and a read has no place in it.
#pragma once

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

// Coherence, atomicity, SC-per-location and causality, and that `hb` is acyclic.
void require_partial_coherence(Relations& relations);

}  // namespace gpubmc::encoder
