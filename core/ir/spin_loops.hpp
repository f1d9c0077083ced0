// Which loops can spin, and which of those must be given a second idle iteration.
#pragma once

#include "core/ir/control_flow.hpp"
#include "core/ir/liveness.hpp"

namespace gpubmc {

// Sets Loop::site, has_exit, can_idle and needs_two_idle_iterations. The loop's extent and state must be known.
void classify_loop(Loop& loop, const Function& function, const Dominators& dominators, const Definitions& defined);
// Whether every iteration advances a counter, so that no two are alike.
bool has_counter(const Loop& loop, const Function& function, const Dominators& dominators, const Definitions& defined);

}  // namespace gpubmc
