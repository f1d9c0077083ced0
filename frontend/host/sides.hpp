// Joins the two sides of a CUDA or HIP program, which clang compiles apart, into one module. In the order of use:
#pragma once

#include <llvm/IR/Module.h>

namespace gpubmc::frontend {

// On the host's stub of a kernel, the name of that kernel.
inline constexpr const char* kKernelTag = "gpubmc.kernel";

// Clang exports a file's static kernels and variables for the driver's sake, and without relocatable device code each
// file has its own copy of whatever it defines. This hides all that the files must not share.
void hide_private_names(llvm::ArrayRef<llvm::Module*> devices);
// For one file: makes the host's shadows of device variables refer to those variables, and tags its stubs. `file`
// tells the private names of different files apart.
void pair_sides(llvm::Module& host, llvm::Module& device, size_t file);
// For the whole program: each side has its own copy of what both define.
void separate_names(llvm::Module& host, llvm::Module& device);
// In the joined module: gives each stub, and the runtime, the means to start its kernel.
void generate_launchers(llvm::Module& program);

}  // namespace gpubmc::frontend
