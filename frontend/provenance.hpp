// What clang's output does not show in its code, but a verdict depends on: the state of some macros, which variables
// were written with an initialiser, and what the checked code refers to.
#pragma once

#include <llvm/IR/Module.h>

#include "frontend/compile.hpp"

namespace gpubmc::frontend {

// Reads the history of the macros in the module's debug info, and removes it. Fills in what the unit learns by being
// compiled, and gives the line for the report, which begins with "compiled as".
std::string take_macro_history(llvm::Module& module, const Dialect& dialect, Unit& unit);

// The report's lines on which of NVIDIA's libraries were the real ones, where there was a choice.
std::vector<std::string> describe_libraries(const Unit& unit, const Inclusions& inclusions);

// Puts kInitialisedTag on each __constant__ variable that holds zeros because its definition says so.
void tag_initialised_constants(llvm::Module& module, Clang& clang, const Unit& unit, const Compiled& compiled);

// `entry` is a kernel or `main`.
CheckedCode checked_code(const llvm::Function& entry, bool runs_main);

}  // namespace gpubmc::frontend
