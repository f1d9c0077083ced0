// Makes a failing program small enough to read.
#pragma once

#include <functional>

#include "tests/fuzz/program.hpp"

namespace gpubmc::fuzz {

// Applies one small simplification after another, for as long as the result still fails.
Program shrink(Program program, const std::function<bool(const Program&)>& fails);

}  // namespace gpubmc::fuzz
