// Joins the two sides of a CUDA or HIP program, which clang compiles apart, into one module. In the order of use:
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace gpubmc::frontend {

// On the host's stub of a kernel, the name of that kernel.
inline constexpr const char* kKernelTag = "gpubmc.kernel";
// The runtime's function that follows a return from `main`.
inline constexpr const char* kEndProgram = "__gpubmc_end_program";

// Clang exports a file's static kernels and variables for the driver's sake, and without relocatable device code each
// file has its own copy of whatever it defines. This hides all that the files must not share.
void hide_private_names(llvm::ArrayRef<llvm::Module*> devices);
// For one file: makes the host's shadows of device variables refer to those variables, and tags its stubs. `file`
// tells the private names of different files apart.
void pair_sides(llvm::Module& host, llvm::Module& device, size_t file);
// In place of that, for a host's side that stays apart: only tags its stubs.
void tag_stubs(llvm::Module& host);
// For the whole program: each side has its own copy of what both define.
void separate_names(llvm::Module& host, llvm::Module& device);
// Keeps kernels from calling the host's functions, and lets them use the access that the host grants.
void confine_kernels(const llvm::Module& host, llvm::Module& device);
// Gives each variable its home, and each device its own copies.
void place_variables(llvm::Module& host, llvm::Module& device);
// In the joined module: gives each stub, and the runtime, the means to start its kernel.
void generate_launchers(llvm::Module& program);
// In any program, just before the runtime is linked: adds the calls that tell the runtime how its functions are used.
void annotate_library_calls(llvm::Module& program);

// For the steps above. A new function is internal, and the builder is left in its one block.
llvm::Function* begin_function(llvm::IRBuilder<>& builder, llvm::Module& module, llvm::Type* result,
                               llvm::ArrayRef<llvm::Type*> parameters, const llvm::Twine& name);
// `home` is one of those in gpubmc/constants.h.
void set_home(llvm::GlobalVariable& variable, unsigned home);

}  // namespace gpubmc::frontend
