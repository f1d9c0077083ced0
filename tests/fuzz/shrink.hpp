// Makes a failing program small enough to read.
#pragma once

#include <functional>

#include "tests/fuzz/program.hpp"
#include "tests/fuzz/script.hpp"

namespace gpubmc::fuzz {

// Applies one small simplification after another, for as long as the result still fails.
Program shrink(Program program, const std::function<bool(const Program&)>& fails);
Script shrink(Script script, const std::function<bool(const Script&)>& fails);

}  // namespace gpubmc::fuzz
