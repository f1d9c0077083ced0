// The reduction `counters`. If all writes to a location between two resets add the same amount, the one at position k
// in `co` reads the first value plus k times that amount. Putting this in place of the value read gives it a range,
// often a constant, and tells that no two of them draw the same ticket.
#pragma once

#include "core/execution/context.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

// Symmetry has fixed the order of the updates of some.
enum class Counters : uint8_t { InTurn, Others };

void find_counters(Program& program, const Options& options, const Budget& budget, Counters wanted);

}  // namespace gpubmc::encoder
