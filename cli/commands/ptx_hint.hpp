// Tells the user when it is scoped RC11 that objects to code for NVIDIA's GPUs, and PTX's own model does not.
#pragma once

#include "frontend/frontend.hpp"
#include "solver/solver.hpp"

namespace gpubmc::cli {

bool is_for_nvidia(const frontend::Request& request);

// None if PTX's model has the finding too. Only an execution that it does not accept costs a second, short check.
std::optional<std::string> ptx_hint(const Code& code, const Context& context, const Finding& finding);

}  // namespace gpubmc::cli
