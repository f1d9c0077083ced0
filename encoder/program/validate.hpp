// The invariants of a Program, as checks. The encoding trusts all of them, so a reduction that broke one could end in a
// wrong `verified`. Both functions throw std::logic_error, and run under Options::validates.
#pragma once

#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

// Those that can be read off its structure. `stage` names what last changed the program.
void validate(const Program& program, std::string_view stage);
// Those that are about values, and so are checked on each model that the solver gives.
void validate(const Program& program, Valuation& model);

}  // namespace gpubmc::encoder
