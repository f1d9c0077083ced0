// Which of a kernel's variables other code may have changed before it starts.
#pragma once

#include <llvm/IR/Module.h>

namespace gpubmc::frontend {

// By their readable names. `host` may be null. Those that start unknown anyway are left out.
std::vector<std::string> variables_set_elsewhere(llvm::ArrayRef<const llvm::GlobalValue*> instances,
                                                 llvm::ArrayRef<const llvm::GlobalValue*> other_kernels,
                                                 const llvm::Module* host);

}  // namespace gpubmc::frontend
