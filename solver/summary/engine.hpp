// The engine whose cost does not grow with the launch. It proves, finds a bug that replays, or declines; see
// docs/summaries.md.
#pragma once

#include "core/execution/context.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::summary {

// If it declines, the result is inconclusive and says why. If other engines take over then, they give `work`, which is
// kept at about how many instructions they would have to execute; a program that they check as quickly is declined.
Result check(const Code& code, Context& context, std::atomic<double>* work = nullptr);

}  // namespace gpubmc::summary
