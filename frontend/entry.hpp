// The generated function that thread 0 runs.
#pragma once

#include "frontend/kernels.hpp"
#include "frontend/lower/program.hpp"
#include "frontend/units.hpp"

namespace gpubmc::frontend {

// Launches the kernel as the command line says, on a device for `unit`.
FunctionId launch_kernel(ProgramLowering& program, const Kernel& kernel, const Unit& unit);
// Runs the global constructors, then `main`. The runtime's settings are those of `unit`.
FunctionId run_main(ProgramLowering& program, llvm::Function& main, const Unit& unit);
// The same with another function of the host, on the inputs that the command line gives.
FunctionId run_from(ProgramLowering& program, const Kernel& function, const Unit& unit);

}  // namespace gpubmc::frontend
