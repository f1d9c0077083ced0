// Part of the reduction `values`. Data that is written once and then handed over is never read too early. Asked that
// alone, the solver shows it at once; in the midst of arithmetic on the data it takes exponentially long to find out.
#pragma once

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

// Fixes the value of each plain read that can only take one constant. The formula must have coherence.
void fix_published_values(Relations& relations);

}  // namespace gpubmc::encoder
