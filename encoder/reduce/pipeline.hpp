// The reductions that rewrite a Program or derive facts about it, in the order in which they run.
#pragma once

#include "core/execution/context.hpp"
#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

// Runs those that are on. With `keeps_silent_updates`, every write stays a possible source; see silent_updates.hpp.
void reduce(Program& program, Context& context, bool keeps_silent_updates = false);

}  // namespace gpubmc::encoder
