// Visits each control of the counter system once. Every move passes a step, so all ways to a state are merged before it
// is left. The search covers every execution and perhaps more: it proves, or it declines.
#pragma once

#include <functional>

#include "core/execution/context.hpp"
#include "solver/protocol/search/moves.hpp"
#include "solver/protocol/skeleton/skeleton.hpp"

namespace gpubmc::protocol {

struct Proof {
  uint64_t states = 0;
  uint64_t branchings = 0;  // states with several moves
};

// Throws Declined and BoundReached. `spend` is told of the work as it is done.
Proof search(const encoder::Program& program, const Skeleton& skeleton, Context& context, Detail detail,
             SitePairs* races, const std::function<void(uint64_t)>& spend);

}  // namespace gpubmc::protocol
