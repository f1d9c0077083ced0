// Samples beside the round one: to make a kernel fail that has passed, or pass that has failed.
#pragma once

#include "scan/preconditions.hpp"

namespace gpubmc::scan {

enum class Extreme : uint8_t {
  Ragged,  // each size is as little above a round one as the host and the conditions allow
  Small,   // each is as small
  Large,   // one is large enough to overrun an array of the kernel's, or to fill the largest block
};

// None if it would be the same launch.
std::optional<Sample> extreme_of(Sampler& sampler, const Sample& round, Extreme extreme,
                                 const Preconditions& preconditions);
// Other round sizes, which reach as much of the kernel.
std::vector<Sample> alternatives_to(Sampler& sampler, const Sample& failed);

}  // namespace gpubmc::scan
