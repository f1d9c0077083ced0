// The markers whose answers depend on the code round them, and so wait until all is inlined.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// PTX addresses shared memory with 32 bits, too few for an object and an offset. Each variable gets a window of those
// addresses and lies in the middle of it, so that an access out of bounds stays with its variable.
class SharedWindows {
 public:
  explicit SharedWindows(Function& function) {
    SmallPtrSet<const Value*, 8> used;
    for (Instruction& instruction : instructions(function)) {
      for (const Value* operand : instruction.operand_values()) {
        if (isa<Constant>(operand) && operand->getType()->isPointerTy()) used.insert(getUnderlyingObject(operand, 0));
      }
    }
    uint64_t base = kWindow / 2;
    for (GlobalVariable& global : function.getParent()->globals()) {
      if (global.getAddressSpace() != kShared) continue;
      base += kWindow;
      if (used.contains(&global) && isUInt<32>(base)) windows_.push_back({&global, base});
    }
  }

  Value* address(IRBuilder<>& builder, Value* pointer) const {
    const Value* known = getUnderlyingObject(pointer, 0);
    const bool is_known = any_of(windows_, [&](const Window& window) { return window.variable == known; });
    Value* bits = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    Value* result = builder.getInt64(0);
    for (const auto& [variable, base] : windows_) {
      Value* offset = builder.CreateSub(bits, builder.CreatePtrToInt(variable, builder.getInt64Ty()));
      Value* address = builder.CreateAdd(offset, builder.getInt64(base));
      if (variable == known) return address;
      if (!is_known) result = builder.CreateSelect(holds(builder, base, address), address, result);
    }
    refuse_unless(builder, builder.CreateIsNotNull(result));
    return result;
  }

  Value* pointer(IRBuilder<>& builder, Value* address) const {
    Value* result = builder.CreatePtrAdd(ConstantPointerNull::get(builder.getPtrTy()), address);
    Value* is_found = holds(builder, kWindow / 2, address);
    for (const auto& [variable, base] : windows_) {
      Value* inside = builder.CreatePtrAdd(reinterpret(builder, variable, builder.getPtrTy()),
                                           builder.CreateSub(address, builder.getInt64(base)));
      Value* is_inside = holds(builder, base, address);
      result = builder.CreateSelect(is_inside, inside, result);
      is_found = builder.CreateOr(is_found, is_inside);
    }
    refuse_unless(builder, is_found);
    return result;
  }

 private:
  static constexpr unsigned kShared = 3;
  static constexpr uint64_t kWindow = uint64_t{1} << 20;

  struct Window {
    GlobalVariable* variable = nullptr;
    uint64_t base = 0;
  };

  static Value* holds(IRBuilder<>& builder, uint64_t base, Value* address) {
    return builder.CreateICmpULT(builder.CreateSub(address, builder.getInt64(base - kWindow / 2)),
                                 builder.getInt64(kWindow));
  }

  static void refuse_unless(IRBuilder<>& builder, Value* condition) {
    emit_if(builder, builder.CreateNot(condition), [&] {
      call_marker(builder, Marker::Unsupported, "a shared address outside the shared variables that the kernel names");
    });
  }

  std::vector<Window> windows_;
};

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
  std::optional<SharedWindows> windows;
  for (CallInst* call : instructions_of<CallInst>(function)) {
    const std::optional<Marker> marker = marker_of(*call);
    if (asks_if_private(*call)) {
      const bool is_private = isa<AllocaInst>(getUnderlyingObject(call->getArgOperand(0), 0));
      replace(*call, ConstantInt::getBool(call->getContext(), is_private));
    }
    if (marker == Marker::FencedSpaces) replace(*call, spaces_round_barrier(*call));
    if (marker != Marker::SharedAddress && marker != Marker::SharedPointer) continue;
    if (!windows) windows.emplace(function);
    IRBuilder<> builder(call);
    Value* operand = call->getArgOperand(0);
    replace(*call,
            marker == Marker::SharedAddress ? windows->address(builder, operand) : windows->pointer(builder, operand));
  }
}

}  // namespace gpubmc::frontend
