// The kernels of a module, and the one that the user means.
#pragma once

#include <llvm/IR/Module.h>

#include "frontend/frontend.hpp"

namespace gpubmc::frontend {

struct Kernel {
  llvm::Function* function = nullptr;
  std::string name;  // with namespaces and template arguments, and with parameter types if it is overloaded
};

// Its name with the types of its parameters.
std::string signature(const llvm::Function& function);
// Those with the most specific spelling that the name is.
std::vector<Kernel> best_fits(const std::vector<Kernel>& functions, const std::string& name);

std::vector<Kernel> kernels_of(llvm::Module& module);
// Makes the linker keep every kernel, even one that nothing refers to.
void keep_kernels(llvm::Module& module);
// A line for the report that names those of the kernels that `is_checked` rejects. Empty if there are none.
std::string describe_unchecked(llvm::Module& module, llvm::function_ref<bool(const llvm::Function&)> is_checked);
// Throws InputError, listing the kernels, unless exactly one fits the request.
Kernel choose_kernel(llvm::Module& module, const Request& request);

}  // namespace gpubmc::frontend
