// Two accesses race if two threads can make them at a common byte with no barrier between. Atomics and fences are given
// credit only for the order of draws from a counter.
#pragma once

#include "solver/summary/prove/question.hpp"

namespace gpubmc::summary {

void ask_about_races(const Code& code, const Context& context, Algebra& algebra, const Launch& launch, const Ask& ask);

}  // namespace gpubmc::summary
