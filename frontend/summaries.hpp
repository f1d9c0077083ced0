// The kernel templates of a file. list_kernels() has the rest.
#pragma once

#include "frontend/units.hpp"

namespace gpubmc::frontend {

// Only instances reach the IR, so templates are found in the text.
std::vector<KernelSummary> templates_in(const Unit& unit);

}  // namespace gpubmc::frontend
