// OpenCL's functions of a sub-group, which is a warp, and of a whole work-group. Only the barrier orders memory.

#include "frontend/passes/builtins.hpp"
#include "frontend/passes/numbers.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

class Groups {
 public:
  explicit Groups(Builtin& builtin) : builtin_(builtin), builder_(builtin.builder) {
    std::array<Value*, 3> index{};
    threads_ = builtin.number(1);
    for (unsigned axis = 0; axis < 3; ++axis) {
      index[axis] = builtin.position(__GPUBMC_THREAD_INDEX, axis);
      threads_ = builder_.CreateMul(threads_, builtin.position(__GPUBMC_BLOCK_SIZE, axis));
    }
    Value* rank = linear(index);
    width_ = call_marker(builder_, Marker::WarpWidth, builder_.getInt32Ty());
    lane_ = builder_.CreateURem(rank, width_);
    warp_ = builder_.CreateUDiv(rank, width_);
    warps_ = builder_.CreateUDiv(builder_.CreateAdd(threads_, previous(width_)), width_);
    lanes_ = least(width_, builder_.CreateSub(threads_, builder_.CreateMul(warp_, width_)));
  }

  Expansion query(StringRef name) {
    if (name == "get_sub_group_local_id") return lane_;
    if (name == "get_sub_group_id") return warp_;
    if (name == "get_sub_group_size") return lanes_;
    if (name == "get_max_sub_group_size") return least(width_, threads_);
    if (name == "get_num_sub_groups" || name == "get_enqueued_num_sub_groups") return warps_;
    return std::nullopt;
  }

  Expansion in_sub_group(StringRef name) {
    const bool is_known = is_contained(
        {"barrier", "any", "all", "broadcast", "shuffle", "shuffle_xor", "shuffle_up", "shuffle_down"}, name);
    if (is_known) gather();
    if (name == "barrier") return barrier();
    if (name == "any") return builder_.CreateIsNotNull(ballot(builder_.CreateIsNotNull(builtin_[0])));
    if (name == "all") return builder_.CreateIsNull(ballot(builder_.CreateIsNull(builtin_[0])));
    if (builtin_.count() == 1) return collective(name, false);
    if (builtin_.count() != 2 || !builtin_[1]->getType()->isIntegerTy(32)) return std::nullopt;
    if (name == "broadcast") {
      refuse_if(builder_.CreateOr(builder_.CreateICmpNE(shuffle(builtin_[1], builtin_.number(0)), builtin_[1]),
                                  builder_.CreateICmpUGE(builtin_[1], lanes_)),
                "the work-items of a sub-group do not all name the same one of them to broadcast from");
    }
    if (name == "broadcast" || name == "shuffle") return shuffle(builtin_[0], builtin_[1]);
    if (name == "shuffle_xor") return shuffle(builtin_[0], builder_.CreateXor(lane_, builtin_[1]));
    if (name == "shuffle_up") return shuffle(builtin_[0], builder_.CreateSub(lane_, builtin_[1]));
    if (name == "shuffle_down") return shuffle(builtin_[0], builder_.CreateAdd(lane_, builtin_[1]));
    return std::nullopt;
  }

  Expansion in_work_group(StringRef name) {
    if (name == "any") return builder_.CreateIsNotNull(count(builder_.CreateIsNotNull(builtin_[0])));
    if (name == "all") return builder_.CreateIsNull(count(builder_.CreateIsNull(builtin_[0])));
    if (name != "broadcast") return collective(name, true);
    std::array<Value*, 3> index{};
    for (unsigned axis = 0; axis < 3; ++axis) {
      index[axis] = reinterpret(builder_, axis + 1 < builtin_.count() ? builtin_[axis + 1] : builtin_.number(0),
                                builder_.getInt32Ty());
    }
    Value* source = linear(index);
    Value* is_source = builder_.CreateICmpEQ(source, builder_.CreateAdd(builder_.CreateMul(warp_, width_), lane_));
    Value* differs = builder_.CreateICmpNE(broadcast(source, is_source), source);
    refuse_if(builder_.CreateOr(differs, builder_.CreateICmpNE(count(is_source), builtin_.number(1))),
              "the work-items of a work-group do not all name the same one of them to broadcast from");
    return broadcast(builtin_[0], is_source);
  }

 private:
  Value* previous(Value* number) { return builder_.CreateSub(number, builtin_.number(1)); }
  Value* least(Value* a, Value* b) { return builder_.CreateBinaryIntrinsic(Intrinsic::umin, a, b); }
  Value* all_lanes() { return builder_.getInt64(UINT64_MAX); }

  Value* linear(const std::array<Value*, 3>& index) {
    Value* rank = index[2];
    for (const unsigned axis : {1, 0}) {
      rank = builder_.CreateAdd(builder_.CreateMul(rank, builtin_.position(__GPUBMC_BLOCK_SIZE, axis)), index[axis]);
    }
    return rank;
  }

  void refuse_if(Value* condition, StringRef message) {
    emit_if(builder_, condition, [&] { call_marker(builder_, Marker::MisuseCollective, message); });
  }

  // Every work-item of the sub-group must reach this very call.
  void gather() {
    Value* present = ballot(builder_.getTrue(), __GPUBMC_AT_ONE_CALL);
    Value* absent = builder_.CreateZExt(builder_.CreateSub(builtin_.number(64), lanes_), builder_.getInt64Ty());
    Value* is_excused = call_marker(builder_, Marker::ExcusesExited, builder_.getInt1Ty());
    refuse_if(builder_.CreateAnd(builder_.CreateNot(is_excused),
                                 builder_.CreateICmpNE(present, builder_.CreateLShr(all_lanes(), absent))),
              "some work-items of the sub-group have finished without reaching this call, which needs them all");
  }

  Value* ballot(Value* holds, unsigned meeting = __GPUBMC_AS_A_RULE) {
    return call_marker(builder_, Marker::WarpBallot, builder_.getInt64Ty(),
                       {all_lanes(), holds, builtin_.number(0), builtin_.number(meeting)});
  }
  Value* count(Value* holds) {
    return call_marker(builder_, Marker::BlockCount, builder_.getInt32Ty(), {holds, builtin_.number(0)});
  }

  Value* shuffle(Value* value, Value* lane) {
    auto* vector = dyn_cast<FixedVectorType>(value->getType());
    if (vector == nullptr)
      return call_marker(builder_, Marker::WarpShuffle, value->getType(),
                         {all_lanes(), value, lane, builtin_.number(0), builtin_.number(__GPUBMC_AS_A_RULE)});
    for (unsigned at = 0; at < vector->getNumElements(); ++at) {
      value = builder_.CreateInsertElement(value, shuffle(builder_.CreateExtractElement(value, at), lane), at);
    }
    return value;
  }

  // A block's barrier can only count, so a value crosses it bit by bit.
  Value* broadcast(Value* value, Value* is_source) {
    Type* type = builder_.getIntNTy(value->getType()->getScalarSizeInBits());
    Value* bits = builder_.CreateSelect(is_source, builder_.CreateBitCast(value, type), ConstantInt::get(type, 0));
    Value* result = ConstantInt::get(type, 0);
    for (unsigned at = 0; at < type->getIntegerBitWidth(); ++at) {
      Value* bit = count(builder_.CreateTrunc(builder_.CreateLShr(bits, at), builder_.getInt1Ty()));
      result = builder_.CreateOr(result, builder_.CreateShl(builder_.CreateZExtOrTrunc(bit, type), at));
    }
    return builder_.CreateBitCast(result, value->getType());
  }

  // With a scope beyond the sub-group, the barrier's fences also pair with the atomics of other threads.
  Value* barrier() {
    Value* spaces = builder_.CreateAnd(builtin_[0], __GPUBMC_ALL_SPACES);
    const auto wide_fence = [&] {
      if (builtin_.count() < 2) return;
      emit_if(builder_, builder_.CreateICmpNE(builtin_[1], builtin_.number(__GPUBMC_WARP)),
              [&] { builtin_.mark(Marker::Fence, {builtin_.number(__ATOMIC_ACQ_REL), builtin_[1], spaces}); });
    };
    wide_fence();
    builtin_.mark(Marker::WarpBarrier, {all_lanes(), spaces});
    wide_fence();
    return nullptr;
  }

  Value* combine(Value* a, Value* b) {
    const bool is_float = a->getType()->isFloatingPointTy();
    if (operation_ == "add") return is_float ? builder_.CreateFAdd(a, b) : builder_.CreateAdd(a, b);
    const bool is_min = operation_ == "min";
    if (is_float) return apply(builder_, is_min ? FloatOp::Min : FloatOp::Max, {a, b});
    if (builtin_.is_unsigned()) return builder_.CreateBinaryIntrinsic(is_min ? Intrinsic::umin : Intrinsic::umax, a, b);
    return builder_.CreateBinaryIntrinsic(is_min ? Intrinsic::smin : Intrinsic::smax, a, b);
  }

  Value* identity() const {
    Type* type = builtin_.type();
    const bool is_min = operation_ == "min";
    if (operation_ == "add") return Constant::getNullValue(type);
    if (type->isFloatingPointTy()) return ConstantFP::getInfinity(type, !is_min);
    const unsigned width = type->getIntegerBitWidth();
    if (builtin_.is_unsigned()) return ConstantInt::get(type, is_min ? APInt::getMaxValue(width) : APInt(width, 0));
    return ConstantInt::get(type, is_min ? APInt::getSignedMaxValue(width) : APInt::getSignedMinValue(width));
  }

  // Combines `item(i)` for each i below `taken`. All threads go on to `steps`, at least 1, since `item` needs them.
  Value* fold(Value* steps, Value* taken, function_ref<Value*(Value*)> item) {
    Instruction* next = &*builder_.GetInsertPoint();
    BasicBlock* before = next->getParent();
    BasicBlock* body = before->splitBasicBlock(next);
    BasicBlock* after = body->splitBasicBlock(next);
    body->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(body);
    PHINode* at = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    PHINode* so_far = builder_.CreatePHI(builtin_.type(), 2);
    Value* total = builder_.CreateSelect(builder_.CreateICmpULT(at, taken), combine(so_far, item(at)), so_far);
    Value* following = builder_.CreateAdd(at, builtin_.number(1));
    builder_.CreateCondBr(builder_.CreateICmpULT(following, steps), body, after);
    at->addIncoming(builtin_.number(0), before);
    at->addIncoming(following, body);
    so_far->addIncoming(identity(), before);
    so_far->addIncoming(total, body);
    builder_.SetInsertPoint(next);
    return total;
  }

  Expansion collective(StringRef name, bool is_work_group) {
    const auto [kind, operation] = name.rsplit('_');
    operation_ = operation;
    if (!is_contained({"reduce", "scan_inclusive", "scan_exclusive"}, kind)) return std::nullopt;
    if (!is_contained({"add", "min", "max"}, operation)) return std::nullopt;
    is_work_group ? void(count(builder_.getFalse())) : gather();
    const auto in_warp = [&](Value* taken) {
      return fold(lanes_, taken, [&](Value* lane) { return shuffle(builtin_[0], lane); });
    };
    const bool reduces = kind == "reduce";
    Value* own =
        in_warp(reduces ? lanes_ : builder_.CreateAdd(lane_, builtin_.number(kind == "scan_inclusive" ? 1 : 0)));
    if (!is_work_group) return own;
    Value* whole = reduces ? own : in_warp(lanes_);
    Value* others = fold(warps_, reduces ? warps_ : warp_, [&](Value* warp) {
      return broadcast(whole, builder_.CreateAnd(builder_.CreateICmpEQ(warp_, warp), builder_.CreateIsNull(lane_)));
    });
    return reduces ? others : combine(others, own);
  }

  Builtin& builtin_;
  IRBuilder<>& builder_;
  StringRef operation_;
  Value* threads_ = nullptr;  // in the work-group
  Value* warps_ = nullptr;
  Value* width_ = nullptr;  // of a full warp
  Value* lanes_ = nullptr;  // in this one
  Value* warp_ = nullptr;
  Value* lane_ = nullptr;
};

}  // namespace

Expansion expand_opencl_groups(Builtin& builtin) {
  StringRef name = builtin.name;
  if (name.starts_with("get_")) return name.contains("sub_group") ? Groups(builtin).query(name) : std::nullopt;
  if (builtin.count() == 0) return std::nullopt;
  if (name.consume_front("sub_group_")) return Groups(builtin).in_sub_group(name);
  if (name.consume_front("work_group_") && name != "barrier") return Groups(builtin).in_work_group(name);
  return std::nullopt;
}

}  // namespace gpubmc::frontend
