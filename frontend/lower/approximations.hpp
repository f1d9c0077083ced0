// The floating-point results that a GPU may give otherwise than Code does.
#pragma once

#include "core/ir/code.hpp"

namespace gpubmc::frontend {

enum class Platform : uint8_t { Host, Gpu, OpenCl };

// Adds a line to the assumptions for each such approximation that the code has.
void list_approximations(Code& code, Platform platform);

}  // namespace gpubmc::frontend
