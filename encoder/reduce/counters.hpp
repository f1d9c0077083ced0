// The reduction `counters`. If all writes to a location between two resets add the same amount, the one at position k
// in `co` reads the first value plus k times that amount. Putting this in place of the value read gives it a range,
// often a constant, and tells that no two of them draw the same ticket.
//
// It needs a constant address that overlaps no other, resets that are statically ordered with every update, and too few
// updates for the count to wrap.
#pragma once

#include "core/execution/context.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

// Only the counters whose `co` symmetry breaking has already fixed. Their positions are constants.
void find_counters_ordered_by_symmetry(Program& program, Context& context);
// The rest. Each of their updates gets a variable for its position.
void find_other_counters(Program& program, Context& context);

}  // namespace gpubmc::encoder
