// Compiles conditions that the user wrote in C, over given variables, to functions of a module.
#pragma once

#include <llvm/IR/Module.h>

#include "core/execution/context.hpp"
#include "frontend/arguments.hpp"

namespace gpubmc::frontend {

struct Expression {
  llvm::Function* function = nullptr;  // returns a bool
  // Each is a scalar or a pointer in the variable with that index, and is passed at the whole size of its type.
  std::vector<std::pair<size_t, Field>> parameters;
};

// Throws InputError for a text that is not one expression, does not compile or reads memory.
std::vector<Expression> compile_expressions(const std::vector<std::string>& texts,
                                            const std::vector<Variable>& variables, const SourceMap& source,
                                            llvm::Module& module, const Budget& budget);

}  // namespace gpubmc::frontend
