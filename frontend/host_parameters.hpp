// The parameters of a host function as the source has them. Unlike a kernel's, they differ from its LLVM arguments:
// x86-64 passes a small struct in one or two registers, an empty one not at all, and a result by a hidden pointer.
#pragma once

#include "frontend/kernels.hpp"
#include "frontend/lower/program.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {

struct HostParameter {
  std::string name;
  TypeId type{};  // of a reference to a struct, and of `this`, the struct
  bool is_compound = false;
  bool is_reference = false;
  std::vector<Leaf> leaves;
  std::vector<llvm::Argument*> arguments;
  uint64_t size = 0;
};

// Throws InputError for one of which no value can be made.
std::vector<HostParameter> host_parameters(ProgramLowering& program, const Kernel& function);
// It takes the leaves of the parameters, in order, and calls the function.
llvm::Function& adapt_host_function(const Kernel& function, const std::vector<HostParameter>& parameters);

}  // namespace gpubmc::frontend
