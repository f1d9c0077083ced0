// Converts between pointers and PTX's shared addresses, by the windows of shared_layout.hpp. A conversion has no phi
// and little depth, so that core/ir/waits.cpp sees through it.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/shared_layout.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

constexpr const char* kOutside = "a shared address outside the shared variables that the kernel names";

void stop_if(IRBuilder<>& builder, Value* condition, Marker marker, StringRef message) {
  emit_if(builder, condition, [&] { call_marker(builder, marker, message); });
}

Value* rank_of(IRBuilder<>& builder, Value* pointer) {
  Value* from_one = call_marker(builder, Marker::RankOf, builder.getInt32Ty(), {pointer});
  return builder.CreateSub(from_one, builder.getInt32(1));
}

Value* start_of(IRBuilder<>& builder, const SharedWindow& window) {
  return window.variable != nullptr ? reinterpret(builder, window.variable, builder.getPtrTy())
                                    : ConstantPointerNull::get(builder.getPtrTy());
}

bool is_needed(const Value& value) {
  return any_of(value.users(), [](const User* user) {
    return (!isa<CastInst>(user) && cast<Instruction>(user)->getOpcode() != Instruction::And) || is_needed(*user);
  });
}

class Converter {
 public:
  explicit Converter(SharedLayout layout) : windows_(std::move(layout.windows)) {
    has_ranks_ = layout.has_ranks && windows_.size() > 1;
  }

  // The pointer whose address this is, if that is plain to see and spares a search or ranks. Else null.
  Value* origin_of(IRBuilder<>& builder, Value* address) const {
    using namespace PatternMatch;
    for (Value* inner = nullptr; match(address, m_CombineOr(m_ZExtOrSExt(m_Value(inner)), m_Trunc(m_Value(inner)))) ||
                                 match(address, m_And(m_Value(inner), m_SpecificInt(UINT32_MAX)));
         address = inner) {
      if (inner->getType()->getScalarSizeInBits() < 32) return nullptr;
    }
    auto* call = dyn_cast<CallInst>(address);
    if (call == nullptr || marker_of(*call) != Marker::SharedAddress) return nullptr;
    Value* origin = call->getArgOperand(0);
    if (window_of(origin) != nullptr) return origin;
    if (!has_ranks_) return nullptr;
    stop_if(builder, builder.CreateIsNeg(rank_of(builder, origin)), Marker::Unsupported, kOutside);
    return origin;
  }

  Value* address(IRBuilder<>& builder, Value* pointer) const {
    const SharedWindow* known = window_of(pointer);
    Value* own = pointer;
    if (has_ranks_ && known == nullptr) {
      own = call_marker(builder, Marker::InBlock, builder.getPtrTy(),
                        {pointer, rank_of(builder, start_of(builder, windows_.back()))});
    }
    Value* bits = builder.CreatePtrToInt(own, builder.getInt64Ty());
    Value* address =
        known != nullptr ? address_in(builder, *known, bits) : search(builder, ArrayRef(windows_).drop_front(), bits);
    if (known == nullptr) stop_if(builder, builder.CreateIsNull(address), Marker::Unsupported, kOutside);
    if (!has_ranks_) return address;
    Value* rank = builder.CreateZExt(rank_of(builder, pointer), builder.getInt64Ty());
    return builder.CreateAdd(address, builder.CreateShl(rank, kBlockAddressBits));
  }

  Value* pointer(IRBuilder<>& builder, Value* address, uint64_t use) const {
    const bool has_rank = has_ranks_ && use != __GPUBMC_IN_DESCRIPTOR;
    Value* low = has_rank ? builder.CreateAnd(address, maskTrailingOnes<uint64_t>(kBlockAddressBits)) : address;
    stop_if(builder, builder.CreateNot(is_in_window(builder, low)), Marker::Unsupported, kOutside);
    Value* pointer = builder.CreatePtrAdd(zero_of(builder, windows_, low), low);
    if (!has_rank) return pointer;
    Value* rank = builder.CreateTrunc(builder.CreateLShr(address, kBlockAddressBits), builder.getInt32Ty());
    if (use == __GPUBMC_ACCESSED) {
      Value* block =
          call_marker(builder, Marker::InBlock, builder.getPtrTy(), {start_of(builder, windows_.back()), rank});
      stop_if(builder, builder.CreateIsNull(call_marker(builder, Marker::ObjectOf, builder.getInt32Ty(), {block})),
              Marker::Misuse, "a shared address names a block that is not in the cluster");
    }
    return call_marker(builder, Marker::InBlock, builder.getPtrTy(), {pointer, rank});
  }

 private:
  const SharedWindow* window_of(const Value* pointer) const {
    const auto* variable = dyn_cast<GlobalVariable>(getUnderlyingObject(pointer, 0));
    if (variable == nullptr) return nullptr;
    const auto found = find_if(windows_, [&](const SharedWindow& window) { return window.variable == variable; });
    return found != windows_.end() ? &*found : nullptr;
  }

  static Value* address_in(IRBuilder<>& builder, const SharedWindow& window, Value* bits) {
    Value* offset = builder.CreateSub(bits, builder.CreatePtrToInt(window.variable, builder.getInt64Ty()));
    return builder.CreateAdd(offset, builder.getInt64(window.base));
  }

  static Value* is_between(IRBuilder<>& builder, Value* address, uint64_t begin, uint64_t end) {
    return builder.CreateICmpULT(builder.CreateSub(address, builder.getInt64(begin)), builder.getInt64(end - begin));
  }

  // Zero if the pointer is into none of these variables.
  static Value* search(IRBuilder<>& builder, ArrayRef<SharedWindow> windows, Value* bits) {
    if (windows.empty()) return builder.getInt64(0);
    if (windows.size() > 1) {
      Value* lower = search(builder, windows.take_front(windows.size() / 2), bits);
      return builder.CreateSelect(builder.CreateIsNotNull(lower), lower,
                                  search(builder, windows.drop_front(windows.size() / 2), bits));
    }
    Value* address = address_in(builder, windows[0], bits);
    Value* is_near = is_between(builder, address, windows[0].base - kReach, windows[0].base + kReach);
    return builder.CreateSelect(is_near, address, builder.getInt64(0));
  }

  // The pointer that has address 0 by the reckoning of the window that holds this one.
  static Value* zero_of(IRBuilder<>& builder, ArrayRef<SharedWindow> windows, Value* address) {
    if (windows.size() == 1)
      return builder.CreatePtrAdd(start_of(builder, windows[0]), builder.getInt64(-windows[0].base));
    const size_t half = windows.size() / 2;
    Value* lower = zero_of(builder, windows.take_front(half), address);
    Value* upper = zero_of(builder, windows.drop_front(half), address);
    return builder.CreateSelect(builder.CreateICmpULT(address, builder.getInt64(windows[half].begin)), lower, upper);
  }

  Value* is_in_window(IRBuilder<>& builder, Value* address) const {
    Value* is_found = builder.getFalse();
    for (size_t first = 0, last = 0; first < windows_.size(); first = ++last) {
      while (last + 1 < windows_.size() && windows_[last + 1].begin == windows_[last].end) ++last;
      is_found = builder.CreateOr(is_between(builder, address, windows_[first].begin, windows_[last].end), is_found);
    }
    return is_found;
  }

  // How far from its variable a pointer may be and still have an address.
  static constexpr uint64_t kReach = uint64_t{1} << 19;

  std::vector<SharedWindow> windows_;
  bool has_ranks_ = false;
};

}  // namespace

void convert_shared_addresses(Function& function) {
  std::vector<CallInst*> calls = instructions_of<CallInst>(function);
  erase_if(calls, [](const CallInst* call) {
    return marker_of(*call) != Marker::SharedAddress && marker_of(*call) != Marker::SharedPointer;
  });
  if (calls.empty()) return;
  std::optional<SharedLayout> layout = shared_layout_of(function);
  if (!layout) {
    for (CallInst* call : calls) {
      IRBuilder<> builder(call);
      call_marker(builder, Marker::Unsupported,
                  "a shared address in a function that is not inlined and serves kernels with other shared variables");
      replace(*call, nullptr);
    }
    return;
  }
  const Converter converter(std::move(*layout));
  // Pointers come first, while it can still be seen where their addresses are from.
  std::ranges::stable_partition(calls, [](const CallInst* call) { return marker_of(*call) == Marker::SharedPointer; });
  for (CallInst* call : calls) {
    IRBuilder<> builder(call);
    Value* operand = call->getArgOperand(0);
    if (marker_of(*call) == Marker::SharedAddress) {
      replace(*call, is_needed(*call) ? converter.address(builder, operand) : nullptr);
    } else if (Value* origin = converter.origin_of(builder, operand)) {
      replace(*call, origin);
    } else {
      const uint64_t use = call->arg_size() > 1 ? cast<ConstantInt>(call->getArgOperand(1))->getZExtValue() : 0;
      replace(*call, converter.pointer(builder, operand, use));
    }
  }
}

}  // namespace gpubmc::frontend
