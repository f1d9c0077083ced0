// Which tests of a split barrier are waits: those that a thread only repeats until they pass. An engine may let such a
// thread sleep, so a wrong yes can hide what the failing iteration does; a wrong no only costs time.
#pragma once

#include "core/ir/liveness.hpp"

namespace gpubmc {

// Sets Instruction::is_wait. The loops must have been classified.
void mark_waits(Function& function, const Definitions& defined, std::span<const Loop> loops);

}  // namespace gpubmc
