// Part of the reduction `values`. A plain read that can take only the initial value or one constant write is often
// ordered after that write by a flag. Asked that alone, the solver proves it at once, and the read becomes a constant.
// Asked in the midst of arithmetic on the value, it can take exponentially long.
#pragma once

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

// Fixes the value of each plain read that can only take one constant. The formula must have coherence.
void fix_constant_reads(Relations& relations);

}  // namespace gpubmc::encoder
