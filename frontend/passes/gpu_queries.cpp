// The markers whose answers depend on the code round them, and so wait until all is inlined.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

bool asks_if_private(const CallInst& call) {
  const Function* callee = callee_of(call);
  return callee != nullptr && callee->getName() == "__gpubmc_is_private";
}

}  // namespace

void answer_gpu_queries(Function& function) {
  for (CallInst* call : instructions_of<CallInst>(function)) {
    if (asks_if_private(*call)) {
      const bool is_private = isa<AllocaInst>(getUnderlyingObject(call->getArgOperand(0), 0));
      replace(*call, ConstantInt::getBool(call->getContext(), is_private));
    }
  }
  convert_shared_addresses(function);
}

}  // namespace gpubmc::frontend
