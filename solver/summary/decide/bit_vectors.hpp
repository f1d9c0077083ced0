// What is not linear, such as a swizzle by XOR, goes to the SMT solver, as bit-vectors that are too wide to wrap.
#pragma once

#include "solver/summary/decide/decider.hpp"

namespace gpubmc::summary {

// Unknown if that takes more than 64 bits, or more than a few seconds.
Decision decide_as_bit_vectors(Algebra& algebra, Context& context, const Conjunction& conditions);

}  // namespace gpubmc::summary
