// A launch passes only scalars and pointers. A generated kernel takes those, builds the real one's structs and vectors
// of them, and calls it.
#pragma once

#include "frontend/kernels.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {

struct Parameter {
  llvm::Argument* argument = nullptr;
  llvm::Type* type = nullptr;  // of the value, even where that is passed by its address
  bool is_compound = false;
  std::vector<Leaf> leaves;
  llvm::Constant* fixed = nullptr;  // if set, the kernel gets this and the launch passes nothing
};

std::vector<Parameter> parameters_of(llvm::Function& kernel);
std::string name_of(const llvm::Argument& argument);
// It takes the leaves of the parameters, in order.
llvm::Function& adapt_kernel(const Kernel& kernel, const std::vector<Parameter>& parameters);

}  // namespace gpubmc::frontend
