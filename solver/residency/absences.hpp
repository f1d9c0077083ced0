// Code in which any blocks of a large launch may stay away. It has a hang if any number of places gives one, and is far
// easier to prove than the gate, since it counts nothing. So it proves the kernels whose blocks wait only for blocks that
// have started. A hang of it may need fewer places than there are, and is never shown.
//
// The launching thread raises a flag after the launch. Nothing orders that with the blocks, so each may miss it, and then
// exits at once. A launch that has ended with blocks absent is cut at its Join: they would have had a place.
#pragma once

#include "core/ir/code.hpp"

namespace gpubmc::residency {

// What stays away. Single threads give more executions, and suit only code without barriers. But they leave the threads of
// a block independent, so that the engines still see those that compete as interchangeable.
enum class Absentee : uint8_t { Thread, Block };

// Throws InputError if the kernels cannot be told from other functions.
Code with_absent_blocks(const Code& code, uint32_t places, Absentee absentee);

}  // namespace gpubmc::residency
