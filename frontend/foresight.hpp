// Guesses from the text of a file, and of the headers that it seems to include, which runs of clang would fail. It does
// not evaluate conditions, so a guess may be wrong either way. That costs time, and changes no meaning.
#pragma once

#include "frontend/units.hpp"

namespace gpubmc::frontend {

struct Foresight {
  bool needs_host_library = false;
  bool may_include_cccl = false;
  // By canonical path: files that define a macro as `#pragma unroll`, with their hints dropped.
  std::map<std::string, std::string> respelled;
};

Foresight foresee(const Unit& unit);

}  // namespace gpubmc::frontend
