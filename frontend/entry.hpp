// The generated function that thread 0 runs.
#pragma once

#include "frontend/kernels.hpp"
#include "frontend/lower/program.hpp"

namespace gpubmc::frontend {

// Launches the kernel as the command line says.
FunctionId launch_kernel(ProgramLowering& program, const Kernel& kernel);
// Runs the global constructors, then `main`.
FunctionId run_main(ProgramLowering& program, llvm::Function& main);

}  // namespace gpubmc::frontend
