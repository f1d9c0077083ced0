// Two engines side by side. They share nothing but the parent of their budgets.
#pragma once

#include <functional>

#include "solver/solver.hpp"

namespace gpubmc::solver {

using SmtRun = std::function<Result(Context&)>;
// Unless it is alone, DPOR keeps to a share of the memory.
using DporRun = std::function<Result(Context&, bool is_alone)>;

// For Engine::Auto and Engine::Both. A list of all findings has those of both engines, and so may have repeats.
Result run_portfolio(Context& context, Engine engine, const SmtRun& smt, const DporRun& dpor);

}  // namespace gpubmc::solver
