// The last steps, on Code, where pointers and vectors have come apart and a block can be copied without renaming. They
// keep loops from carrying state that does not matter, so that spin loops are recognised as such.
#pragma once

#include "core/ir/code.hpp"

namespace gpubmc::frontend {

// Every register must be assigned by one instruction, or by the edges into one block.
void tidy(Function& function);

}  // namespace gpubmc::frontend
