// CUDA's attributes that this clang lacks. The headers spell them as clang's `annotate`, which evaluates the arguments.
#pragma once

#include <llvm/IR/Module.h>

namespace gpubmc::frontend {

// Restates each __cluster_dims__ in nvvm.annotations, as nvcc does, and drops all of clang's annotations. A size that
// the launch must give is 0. Puts in shared memory what respell.hpp has had to take out of it.
void restate_annotations(llvm::Module& module);

}  // namespace gpubmc::frontend
