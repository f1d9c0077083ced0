// The condition of core/ir/polling.hpp, on a finished graph.
#pragma once

#include "solver/dpor/graph.hpp"

namespace gpubmc::dpor {

// The reason, if a lane may have to wait for another of its warp. A read that is made after the write counts too, since
// the executions in which it comes too early are pruned.
std::optional<std::string> lane_waits_for_lane(const Graph& graph);

}  // namespace gpubmc::dpor
