// Code to a Program.
#pragma once

#include "core/execution/registry.hpp"
#include "encoder/unroll/refinements.hpp"

namespace gpubmc::encoder {

// One round. It gives no program if it added to the lessons, and is then to be run again.
std::optional<Program> unroll(const Code& code, const Options& options, const Budget& budget, Registry& registry,
                              Lessons& lessons);

}  // namespace gpubmc::encoder
