// Whole PTX files, as the user has them or as the user's nvcc makes them.
#pragma once

#include <llvm/IR/Module.h>

#include "frontend/units.hpp"

namespace gpubmc::frontend {

// The module has no inline assembly. If the request names one of its kernels, the others have no code. Gives the unit
// the architecture of `.target` unless it has one. Throws InputError, with the line.
std::unique_ptr<llvm::Module> translate_ptx_file(Unit& unit, const Request& request, const Budget& budget,
                                                 llvm::LLVMContext& context);

// Turns a unit of CUDA into one of PTX, and gives the line for the report. Throws InputError, with nvcc's messages,
// and if a program is wanted and the unit has one.
std::string compile_with_nvcc(Unit& unit, const Request& request, bool wants_program, const Budget& budget);

// Fills in what the request leaves open of the launch, from the kernel's `.reqntid` and from the JSON file in which
// Triton describes it. Gives a line for the report, or none. Throws InputError if a parameter may be a pointer or not.
std::string complete_launch(const Unit& unit, llvm::Module& module, Request& request);

}  // namespace gpubmc::frontend
