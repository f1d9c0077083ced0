// The values that a barrier hands to the threads that leave it: counts, ballots, shuffles and elections, as terms.
#pragma once

#include "encoder/unroll/program_builder.hpp"

namespace gpubmc::encoder {

// The states that wait at one instance of a barrier, in the order of its participants.
using BarrierInstance = std::vector<StatePtr>;

// Sets the result of each state's current Barrier. It abandons the round if the slice had dropped an offered value.
void exchange_values(UnrollContext& unrolling, ProgramBuilder& builder, const BarrierInstance& instance);

}  // namespace gpubmc::encoder
