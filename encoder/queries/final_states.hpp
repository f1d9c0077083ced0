// The findings that lie in how threads end, as core/model/final_states.hpp defines them, and the use of freed memory.
#pragma once

#include "encoder/axioms/relations.hpp"
#include "encoder/queries/goal.hpp"

namespace gpubmc::encoder {

// Of any kind but a race.
std::vector<Goal> goals_of(Relations& relations, FindingKind kind);
// No thread is stopped by an assumption, and none spins that could go on.
Term escapes_assumptions(Relations& relations);
Term all_exit(Relations& relations);

}  // namespace gpubmc::encoder
