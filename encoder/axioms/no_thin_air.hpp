// The two axioms that make the program's links acyclic together with some edges between accesses.
#pragma once

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

// No thin air: po ∪ rf ∪ barrier ∪ launch ∪ join is acyclic.
void require_no_thin_air(Relations& relations);
// The steps of `rf` that the links do not imply. With the links they make `xb`.
std::vector<Link> reads_from_steps(Relations& relations);
// `xb`, with the steps of `co` and `rb` between an agent's access and another, one of them plain, is acyclic.
void require_agents_order(Relations& relations);
// Sequential consistency: the same with `co` and `rb`.
void require_interleaving(Relations& relations);

}  // namespace gpubmc::encoder
