// The two axioms that make the program's links acyclic together with some edges between accesses.
#pragma once

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

// No thin air: po ∪ rf ∪ barrier ∪ launch ∪ join is acyclic.
void require_no_thin_air(Relations& relations);
// Sequential consistency: the same with `co` and `rb`.
void require_interleaving(Relations& relations);

}  // namespace gpubmc::encoder
