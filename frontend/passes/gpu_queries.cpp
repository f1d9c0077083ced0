// The markers whose answers depend on the code round them, and so wait until all is inlined.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// The spaces of the fences in `neighbours`, up to the first other effect, that have this half of an order.
template <class Range>
uint64_t fenced_spaces(Range neighbours, uint64_t half, uint64_t scope) {
  uint64_t spaces = 0;
  for (Instruction& instruction : neighbours) {
    if (marker_of(instruction) != Marker::Fence) {
      if (instruction.mayHaveSideEffects()) break;
      continue;
    }
    const auto argument = [&](unsigned at) {
      const auto* constant = dyn_cast<ConstantInt>(instruction.getOperand(at));
      return constant != nullptr ? constant->getZExtValue() : 0;
    };
    const bool is_wide = argument(1) != __GPUBMC_THREAD && (argument(1) != __GPUBMC_WARP || scope == __GPUBMC_WARP);
    if (is_wide && (argument(0) == half || argument(0) >= __ATOMIC_ACQ_REL)) spaces |= argument(2);
  }
  return spaces;
}

Value* spaces_round_barrier(CallInst& query) {
  const uint64_t scope = cast<ConstantInt>(query.getArgOperand(0))->getZExtValue();
  BasicBlock& block = *query.getParent();
  const auto before = make_range(std::next(query.getReverseIterator()), block.rend());
  const auto after = make_range(std::next(query.user_back()->getIterator()), block.end());
  return ConstantInt::get(
      query.getType(), fenced_spaces(before, __ATOMIC_RELEASE, scope) & fenced_spaces(after, __ATOMIC_ACQUIRE, scope));
}

bool asks_if_private(const CallInst& call) {
  const Function* callee = callee_of(call);
  return callee != nullptr && callee->getName() == "__gpubmc_is_private";
}

}  // namespace

void answer_gpu_queries(Function& function) {
  for (CallInst* call : instructions_of<CallInst>(function)) {
    if (marker_of(*call) == Marker::FencedSpaces) {
      replace(*call, spaces_round_barrier(*call));
    } else if (asks_if_private(*call)) {
      const bool is_private = isa<AllocaInst>(getUnderlyingObject(call->getArgOperand(0), 0));
      replace(*call, ConstantInt::getBool(call->getContext(), is_private));
    }
  }
  convert_shared_addresses(function);
}

}  // namespace gpubmc::frontend
