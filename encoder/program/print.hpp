// A Program as text, for `--dump program`. The form is not stable and nothing reads it back.
#pragma once

#include <iosfwd>

#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

void print(const Program& program, std::ostream& out);

}  // namespace gpubmc::encoder
