// Code to a Program.
#pragma once

#include "core/execution/context.hpp"
#include "core/execution/registry.hpp"
#include "encoder/unroll/refinements.hpp"

namespace gpubmc::encoder {

// One round. It gives no program if it added to the refinements, and is then to be run again.
std::optional<Program> unroll(const Code& code, Context& context, Registry& registry, Refinements& refinements);

}  // namespace gpubmc::encoder
