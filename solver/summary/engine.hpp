// The engine whose cost does not grow with the launch. It proves, finds a bug that replays, or declines; see
// docs/summaries.md.
#pragma once

#include "core/execution/context.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::summary {

// If it declines, the result is inconclusive and says why. With `yields`, others take over then, so it also declines a
// program that they will check as quickly, and spends no more time on any than they would.
Result check(const Code& code, Context& context, bool yields);

}  // namespace gpubmc::summary
