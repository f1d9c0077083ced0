// Code in which any blocks of a large launch may stay away. It has a hang if any number of places gives one, and is far
// easier to prove than the gate, since it counts nothing. So it proves the kernels whose blocks wait only for blocks
// that have started. Its findings need not be the program's, and are never shown.
//
// The launching thread raises a flag after the launch. Nothing orders that with the blocks, so each may miss it, and
// then exits at once. No real launch ends with blocks absent, so a thread that joins such a one is cut.
#pragma once

#include "core/ir/code.hpp"

namespace gpubmc::residency {

// What stays away. Single threads give more executions, and suit only code without barriers. But they leave the threads
// of a block independent, so that the engines still see those that compete as interchangeable.
enum class Absentee : uint8_t { Thread, Block };

// Throws InputError if the kernels cannot be told from other functions.
Code with_absent_blocks(const Code& code, uint32_t places, Absentee absentee);

}  // namespace gpubmc::residency
