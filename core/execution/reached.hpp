// Carries what a proof has reached back from rewritten code to its original.
#pragma once

#include "core/execution/verdict.hpp"
#include "core/ir/code.hpp"

namespace gpubmc {

// Instructions correspond if they have one site and one operation.
Reached reached_in_original(const Code& original, const Code& changed, const Reached& reached);

}  // namespace gpubmc
