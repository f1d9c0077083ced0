// A check in which the user has accepted some findings. It ends in `verified` only if the accepted findings are all
// that there are, and the program would be verified if their kinds were not looked for.
#pragma once

#include "cli/commands/suppressions.hpp"
#include "solver/solver.hpp"

namespace gpubmc::cli {

report::Report check_with_suppressions(const Code& code, Context& context, solver::Engine engine,
                                       Suppressions& suppressions, bool is_for_nvidia);

}  // namespace gpubmc::cli
