// Under a precondition, a guard can be false without folding. A short search tells which accesses and barriers that
// leaves unreachable; one that it does not settle counts as reached.
#pragma once

#include "solver/smt/queries.hpp"

namespace gpubmc::smt {

// `example` is any execution of the program, if one is at hand.
Reached reached_in(Queries& queries, encoder::Valuation* example);

}  // namespace gpubmc::smt
