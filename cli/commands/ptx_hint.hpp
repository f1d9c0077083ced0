// Tells the user when it is scoped RC11 that objects to code for NVIDIA's GPUs, and PTX's own model does not.
#pragma once

#include "frontend/frontend.hpp"
#include "solver/solver.hpp"

namespace gpubmc::cli {

bool is_for_nvidia(const frontend::Request& request);

// False if PTX's model has the finding too, in the same execution.
bool ptx_may_accept(const Context& context, const Finding& finding);
// For a finding that it may accept. It costs a second, short check, and there is none if that has the finding too.
std::optional<std::string> ptx_hint(const Code& code, const Context& context, const Finding& finding);

}  // namespace gpubmc::cli
