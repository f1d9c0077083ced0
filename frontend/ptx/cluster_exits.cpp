#include "frontend/ptx/cluster_exits.hpp"

#include <llvm/ADT/SetVector.h>

#include "frontend/kernels.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// The functions that may wait at the cluster's barrier, or call one that does, however indirectly.
SetVector<const llvm::Function*> waiters_in(const Module& module) {
  SetVector<const llvm::Function*> callers;
  for (const StringRef name : {"__gpubmc_cluster_wait", "__gpubmc_this_cluster"}) {
    if (const llvm::Function* function = module.getFunction(name)) callers.insert(function);
  }
  for (size_t next = 0; next < callers.size(); ++next) {
    for (const User* user : callers[next]->users()) {
      if (const auto* call = dyn_cast<CallBase>(user)) callers.insert(call->getFunction());
    }
  }
  return callers;
}

}  // namespace

void leave_cluster_at_exits(Module& module) {
  const SetVector<const llvm::Function*> waiters = waiters_in(module);
  if (waiters.empty()) return;
  const std::vector<Kernel> kernels = kernels_of(module);
  const auto is_kernel = [&](const llvm::Function* function) {
    return any_of(kernels, [&](const Kernel& kernel) { return kernel.function == function; });
  };
  const bool any_may_wait = any_of(
      waiters, [&](const llvm::Function* function) { return !is_kernel(function) && function->hasAddressTaken(); });
  const FunctionCallee leave =
      module.getOrInsertFunction("__gpubmc_cluster_leave", llvm::Type::getVoidTy(module.getContext()));
  for (llvm::Function& function : module) {
    const bool return_leaves = is_kernel(&function) && (any_may_wait || waiters.contains(&function));
    for (llvm::Instruction& instruction : instructions(function)) {
      if (isa<ReturnInst>(instruction) ? return_leaves : marker_of(instruction) == Marker::Exit)
        IRBuilder<>(&instruction).CreateCall(leave);
    }
  }
}

}  // namespace gpubmc::frontend
