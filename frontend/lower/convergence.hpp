// --warps converged and lock-step. A kernel is predicated, as a warp without independent scheduling would run it: all
// lanes pass each *meeting* in the order of the code's blocks, whether or not their own paths lead there, and go round
// a loop that has one until the last has left. A register holds the block where a lane's own path goes on.
#pragma once

#include <span>

#include "core/ir/code.hpp"

namespace gpubmc::frontend {

// Each `__activemask` is a meeting. In lock-step there is one before each access too, and it orders memory; a loop that
// can spin gets none, so that it still can. Takes and leaves finished code.
void converge_warps(Code& code, std::span<const FunctionId> kernels, bool in_lock_step);

}  // namespace gpubmc::frontend
