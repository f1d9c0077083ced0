// OpenCL's work-item functions, barriers, fences and atomics. Clang leaves them as calls of mangled names, with orders,
// scopes and flags numbered as the markers number them.
#include <llvm/ADT/StringSwitch.h>

#include "frontend/passes/builtins.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

constexpr unsigned kLocalAddressSpace = 3;

Value* wide_position(Builtin& builtin, unsigned position, unsigned axis) {
  return builtin.builder.CreateZExt(builtin.position(position, axis), builtin.builder.getInt64Ty());
}

// Null if there is no such function.
Value* along_axis(Builtin& builtin, StringRef name, unsigned axis) {
  IRBuilder<>& builder = builtin.builder;
  const auto get = [&](unsigned position) { return wide_position(builtin, position, axis); };
  if (name == "local_id") return get(__GPUBMC_THREAD_INDEX);
  if (name == "group_id") return get(__GPUBMC_BLOCK_INDEX);
  if (name == "local_size" || name == "enqueued_local_size") return get(__GPUBMC_BLOCK_SIZE);
  if (name == "num_groups") return get(__GPUBMC_GRID_SIZE);
  if (name == "global_offset") {
    call_marker(builder, Marker::Assumes, "the global offset is 0");
    return builder.getInt64(0);
  }
  if (name != "global_size" && name != "global_id") return nullptr;
  Value* size = get(__GPUBMC_BLOCK_SIZE);
  if (name == "global_size") return builder.CreateMul(get(__GPUBMC_GRID_SIZE), size);
  Value* first = builder.CreateMul(get(__GPUBMC_BLOCK_INDEX), size);
  return builder.CreateAdd(first, get(__GPUBMC_THREAD_INDEX));
}

Expansion expand_work_item(Builtin& builtin, StringRef name) {
  IRBuilder<>& builder = builtin.builder;
  if (name == "work_dim") {
    Value* dimensions = builtin.number(1);
    for (unsigned axis = 1; axis < 3; ++axis) {
      Value* is_used = builder.CreateICmpNE(along_axis(builtin, "global_size", axis), builder.getInt64(1));
      dimensions = builder.CreateSelect(is_used, builtin.number(axis + 1), dimensions);
    }
    return dimensions;
  }
  if (name == "local_linear_id" || name == "global_linear_id") {
    const std::string range = name.split('_').first.str();
    Value* id = builder.getInt64(0);
    for (const unsigned axis : {2, 1, 0}) {
      id = builder.CreateMul(id, along_axis(builtin, range + "_size", axis));
      id = builder.CreateAdd(id, along_axis(builtin, range + "_id", axis));
    }
    return id;
  }
  if (builtin.count() != 1) return std::nullopt;
  // Beyond the last dimension, sizes are 1 and ids 0.
  Value* value = builder.getInt64(name.ends_with("size") || name == "num_groups" ? 1 : 0);
  for (unsigned axis = 0; axis < 3; ++axis) {
    Value* on_axis = along_axis(builtin, name, axis);
    if (on_axis == nullptr) return std::nullopt;
    value = builder.CreateSelect(builder.CreateICmpEQ(builtin[0], builtin.number(axis)), on_axis, value);
  }
  return value;
}

Expansion expand_synchronisation(Builtin& builtin) {
  IRBuilder<>& builder = builtin.builder;
  const auto spaces = [&] { return builder.CreateAnd(builtin[0], __GPUBMC_ALL_SPACES); };
  const auto fence = [&](Value* order, Value* scope) { return builtin.mark(Marker::Fence, {order, scope, spaces()}); };
  if (builtin.name == "barrier" || builtin.name == "work_group_barrier") {
    // With a scope beyond the work-group, the barrier's fences also pair with atomics of other groups.
    const auto wide_fence = [&](unsigned order) {
      if (builtin.count() < 2) return;
      Value* is_wide = builder.CreateICmpNE(builtin[1], builtin.number(__GPUBMC_BLOCK));
      emit_if(builder, is_wide, [&] { fence(builtin.number(order), builtin[1]); });
    };
    wide_fence(__ATOMIC_ACQ_REL);
    Value* ordered = spaces();
    if (builtin.count() > 1) {
      // The scope says how far global memory becomes visible. Local memory ignores it.
      Value* is_narrow = builder.CreateOr(builder.CreateICmpEQ(builtin[1], builtin.number(__GPUBMC_THREAD)),
                                          builder.CreateICmpEQ(builtin[1], builtin.number(__GPUBMC_WARP)));
      ordered = builder.CreateSelect(is_narrow, builder.CreateAnd(ordered, __GPUBMC_LOCAL_SPACE), ordered);
    }
    builtin.mark(Marker::BlockBarrier, {ordered});
    wide_fence(__ATOMIC_ACQ_REL);
    return nullptr;
  }
  if (builtin.name == "atomic_work_item_fence") return fence(builtin[1], builtin[2]);
  const int order = StringSwitch<int>(builtin.name)
                        .Case("mem_fence", __ATOMIC_ACQ_REL)
                        .Case("read_mem_fence", __ATOMIC_ACQUIRE)
                        .Case("write_mem_fence", __ATOMIC_RELEASE)
                        .Default(-1);
  if (order < 0) return std::nullopt;
  return fence(builtin.number(order), builtin.number(__GPUBMC_BLOCK));
}

int update_named(const Builtin& builtin, StringRef name) {
  if (name == "min") return builtin.is_unsigned() ? __GPUBMC_UNSIGNED_MIN : __GPUBMC_MIN;
  if (name == "max") return builtin.is_unsigned() ? __GPUBMC_UNSIGNED_MAX : __GPUBMC_MAX;
  return StringSwitch<int>(name)
      .Cases("xchg", "exchange", __GPUBMC_EXCHANGE)
      .Cases("add", "inc", __GPUBMC_ADD)
      .Cases("sub", "dec", __GPUBMC_SUB)
      .Case("and", __GPUBMC_AND)
      .Case("or", __GPUBMC_OR)
      .Case("xor", __GPUBMC_XOR)
      .Default(-1);
}

Expansion expand_legacy_atomic(Builtin& builtin, StringRef name) {
  IRBuilder<>& builder = builtin.builder;
  const bool is_local = builtin[0]->getType()->getPointerAddressSpace() == kLocalAddressSpace;
  Value* scope = builtin.number(is_local ? __GPUBMC_BLOCK : __GPUBMC_DEVICE);
  Value* relaxed = builtin.number(__ATOMIC_RELAXED);
  if (name == "cmpxchg") return builtin.compare_and_swap(scope);
  const int update = update_named(builtin, name);
  if (update < 0) return std::nullopt;
  Value* operand = builtin.count() > 1 ? builtin[1] : ConstantInt::get(builtin.type(), 1);
  return call_marker(builder, Marker::Update, builtin.type(),
                     {builtin[0], operand, builtin.number(update), relaxed, scope});
}

Expansion expand_atomic(Builtin& builtin, StringRef name) {
  IRBuilder<>& builder = builtin.builder;
  const auto argument = [&](unsigned at, unsigned fallback) {
    return at < builtin.count() ? builtin[at] : builtin.number(fallback);
  };
  const auto order = [&](unsigned at) { return argument(at, __ATOMIC_SEQ_CST); };
  const auto scope = [&](unsigned at) { return argument(at, __GPUBMC_DEVICE); };
  const auto update = [&](unsigned kind, Value* operand, unsigned at) {
    return call_marker(builder, Marker::Update, operand->getType(),
                       {builtin[0], operand, builtin.number(kind), order(at), scope(at + 1)});
  };
  name.consume_back("_explicit");
  if (name == "init")
    return store_to(builder, builtin[1], builtin[0], Align(builtin[1]->getType()->getScalarSizeInBits() / 8));
  if (name == "load") return call_marker(builder, Marker::Load, builtin.type(), {builtin[0], order(1), scope(2)});
  if (name == "store") return builtin.mark(Marker::Store, {builtin[0], builtin[1], order(2), scope(3)});
  if (name == "flag_clear") return builtin.mark(Marker::Store, {builtin[0], builtin.number(0), order(1), scope(2)});
  if (name == "flag_test_and_set") return builder.CreateIsNotNull(update(__GPUBMC_EXCHANGE, builtin.number(1), 1));
  if (name.consume_front("compare_exchange_")) {
    return builtin.compare_exchange(builtin[0], builtin[1], builtin[2],
                                    {builder.getInt1(name == "weak"), order(3), order(4), scope(5)});
  }
  if (name != "exchange" && !name.consume_front("fetch_")) return expand_legacy_atomic(builtin, name);
  const int kind = update_named(builtin, name);
  return kind < 0 ? std::nullopt : Expansion(update(kind, builtin[1], 2));
}

}  // namespace

Expansion expand_opencl_concurrency(Builtin& builtin) {
  StringRef name = builtin.name;
  if (name.consume_front("get_")) return expand_work_item(builtin, name);
  if (builtin.count() == 0) return std::nullopt;
  if (!builtin[0]->getType()->isPointerTy()) return expand_synchronisation(builtin);
  if (name.consume_front("atom_")) return expand_legacy_atomic(builtin, name);
  if (name.consume_front("atomic_")) return expand_atomic(builtin, name);
  return name == "prefetch" ? Expansion(nullptr) : std::nullopt;
}

}  // namespace gpubmc::frontend
