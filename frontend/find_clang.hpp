// Which clang to run. Its flags, and the IR that the passes expect, are those of one major version.
#pragma once

#include "core/execution/context.hpp"

namespace gpubmc::frontend {

// The one that $GPUBMC_CLANG names, else the one that the build found, else clang-19 on the PATH. Throws InputError,
// saying what to install, if it cannot be run or is of another version.
std::string find_clang(const Budget& budget);

}  // namespace gpubmc::frontend
