// The cluster's barrier completes without the threads that have exited.
#pragma once

#include <llvm/IR/Module.h>

namespace gpubmc::frontend {

// Makes each thread of a kernel that may use the cluster's barrier leave that barrier when it exits.
void leave_cluster_at_exits(llvm::Module& module);

}  // namespace gpubmc::frontend
