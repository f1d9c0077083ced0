// Part of the reduction `footprints`. CUDA code reads a flag with a *silent* update, one that writes back what it read,
// such as `atomicAdd(flag, 0)`. If the location overlaps no other and all its atomics are inclusive, a read of a silent
// update might as well read that update's source: it gets the same value and no more of `hb`. So silent updates need
// not be offered as sources, which spares the solver every chain of them. It may then find a race that the release of a
// silent update prevents. That witness fails replay, and the check goes on without this reduction.
#pragma once

#include "core/execution/context.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

void mark_silent_updates(Program& program, Context& context);

}  // namespace gpubmc::encoder
