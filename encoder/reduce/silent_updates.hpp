// Part of the reduction `footprints`. CUDA code reads a flag with an update that writes back what it read, such as
// `atomicAdd(flag, 0)`. Where all atomics on the location are inclusive, a read of such a *copy* might as well read the
// copy's source: it gets the same value and no more of `hb`. So copies need not be offered as sources, which spares the
// solver every chain of them. It may then find a race that a copy's release prevents; replay tells.
#pragma once

#include "core/execution/context.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

void mark_copies(Program& program, const Options& options);

}  // namespace gpubmc::encoder
