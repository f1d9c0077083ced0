// Each instance of a barrier must be reached by all of its members, or by none. Those that it excuses may stay away if
// they reach no later barrier either. Then the threads pass the instances in one order, and none waits for ever.
#pragma once

#include "solver/summary/prove/question.hpp"
#include "solver/summary/run/words.hpp"

namespace gpubmc::summary {

void ask_about_barriers(const Code& code, const Options& options, Algebra& algebra, Decider& decider,
                        const Launch& launch, const Ask& ask);

}  // namespace gpubmc::summary
