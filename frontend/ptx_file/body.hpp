// One function of a PTX file as LLVM IR: what a file has beyond inline PTX, which is parameters, variables and calls.
#pragma once

#include <llvm/IR/Module.h>

#include "frontend/ptx/instruction.hpp"
#include "frontend/ptx_file/declarations.hpp"

namespace gpubmc::frontend::ptx_file {

// A device function takes and gives its parameters cut into words. A kernel takes a pointer to each, until
// parameters.hpp has found their types.
llvm::FunctionType* type_of(const Function& function, llvm::LLVMContext& context);

struct Surroundings {
  ptx::NameScope names;  // of the file
  // The variables that bodies declare and that are not a thread's own.
  std::map<const Variable*, llvm::GlobalVariable*> statics;
};

// `locations` has one for each statement. Each register is a local variable of the result.
void translate_body(const Function& source, llvm::ArrayRef<llvm::DILocation*> locations, Surroundings& surroundings,
                    llvm::Function& function);

}  // namespace gpubmc::frontend::ptx_file
