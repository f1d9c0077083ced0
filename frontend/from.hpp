// --from: a host function that runs in place of `main`, on parameters that --arg and --assume give.
#pragma once

#include "frontend/kernels.hpp"
#include "frontend/lower/program.hpp"

namespace gpubmc::frontend {

// The host functions of the module that the name fits best.
std::vector<Kernel> host_functions_named(llvm::Module& module, const std::string& name);
// Throws InputError unless exactly one fits the request.
Kernel choose_host_function(llvm::Module& module, const Request& request);
// An entry that calls `before`, then the function on its inputs, then `after`.
FunctionId call_with_inputs(ProgramLowering& program, const Kernel& function, llvm::Function& before,
                            llvm::Function& after);

}  // namespace gpubmc::frontend
