// A check under PTX's model. The reduction `portability` first asks scoped RC11, with all its speed. A proof there that
// includes race freedom carries over where load buffering cannot matter, and a finding does if PTX's axioms accept its
// execution. What that leaves open goes to the engines under PTX's model itself.
#pragma once

#include <functional>

#include "solver/solver.hpp"

namespace gpubmc::solver {

// `run` checks some code under the model of the context that it is given.
Result check_under_ptx(const Code& code, Context& context, Engine engine,
                       const std::function<Result(const Code&, Context&)>& run);

}  // namespace gpubmc::solver
