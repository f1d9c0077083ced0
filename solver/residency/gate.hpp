// Writes the limit on resident blocks into Code, so that every engine keeps to it without knowing of it.
//
// Each launch counts the blocks that have asked for a place and those that have ended. The first thread of a block
// draws a number and spins until fewer than `places` of the lower numbers are still running; the others wait for it at
// a barrier that orders no memory. These reads acquire nothing, as those of PTX's `red`, so no fence of the program's
// synchronises through them. A block that never gets a place spins for ever, which makes it part of an ordinary hang.
#pragma once

#include <optional>

#include "core/ir/code.hpp"

namespace gpubmc::residency {

// How a block learns that its last thread has ended.
enum class Leaving : uint8_t {
  AtBarrier,  // cheap, but another barrier that would excuse an exited thread now diverges
  Counted,    // exact, but each thread updates a counter
};

// What these add has sites beyond those of `code`, but for the stops, which name the launch or the kernel.

// A launch that needs more blocks together than there are places, a cooperative one or a cluster, stops as undecided.
// Gives nothing if the code can make no such launch.
std::optional<Code> refusing_large_launches(const Code& code, uint32_t places);
// That and the gate. Throws InputError if the kernels cannot be told from other functions.
Code gated(const Code& code, uint32_t places, Leaving leaving);

}  // namespace gpubmc::residency
