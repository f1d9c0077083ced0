// Locals that stay in memory, accesses and fences, whether they are LLVM's instructions or markers.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Analysis/CaptureTracking.h>

#include "core/ir/orders_and_scopes.hpp"
#include "frontend/lower/function.hpp"
#include "frontend/lower/integers.hpp"

namespace gpubmc::frontend {
namespace {

Order order_of(llvm::AtomicOrdering order) {
  switch (order) {
    case llvm::AtomicOrdering::NotAtomic: return Order::Plain;
    case llvm::AtomicOrdering::Acquire: return Order::Acquire;
    case llvm::AtomicOrdering::Release: return Order::Release;
    case llvm::AtomicOrdering::AcquireRelease: return Order::AcqRel;
    case llvm::AtomicOrdering::SequentiallyConsistent: return Order::SeqCst;
    default: return Order::Relaxed;
  }
}

// What is atomic only to its own thread is plain to all others.
AccessMode mode_of(Order order, unsigned scope) {
  return scope == __GPUBMC_THREAD ? AccessMode{} : AccessMode{.order = order, .scope = marked_scope(scope)};
}

unsigned scope_named(llvm::StringRef name) {
  name.consume_back("one-as");
  const int scope = llvm::StringSwitch<int>(name.rtrim('-'))
                        .Case("", __GPUBMC_SYSTEM)
                        .Cases("agent", "device", __GPUBMC_DEVICE)
                        .Cases("workgroup", "block", __GPUBMC_BLOCK)
                        .Cases("wavefront", "subgroup", __GPUBMC_WARP)
                        .Case("singlethread", __GPUBMC_THREAD)
                        .Default(-1);
  if (scope < 0) throw Unmodelled("the scope `" + name.str() + "`");
  return scope;
}

unsigned update_of(llvm::AtomicRMWInst::BinOp op) {
  using Rmw = llvm::AtomicRMWInst;
  switch (op) {
    case Rmw::Xchg: return __GPUBMC_EXCHANGE;
    case Rmw::Add:
    case Rmw::FAdd: return __GPUBMC_ADD;
    case Rmw::Sub:
    case Rmw::FSub: return __GPUBMC_SUB;
    case Rmw::And: return __GPUBMC_AND;
    case Rmw::Or: return __GPUBMC_OR;
    case Rmw::Xor: return __GPUBMC_XOR;
    case Rmw::Nand: return __GPUBMC_NAND;
    case Rmw::Min:
    case Rmw::FMin: return __GPUBMC_MIN;
    case Rmw::Max:
    case Rmw::FMax: return __GPUBMC_MAX;
    case Rmw::UMin: return __GPUBMC_UNSIGNED_MIN;
    case Rmw::UMax: return __GPUBMC_UNSIGNED_MAX;
    case Rmw::UIncWrap: return __GPUBMC_INC;
    case Rmw::UDecWrap: return __GPUBMC_DEC;
    default: throw Unmodelled("the atomic operation `" + Rmw::getOperationName(op).str() + "`");
  }
}

FloatOp float_update(unsigned kind) {
  switch (kind) {
    case __GPUBMC_ADD: return FloatOp::Add;
    case __GPUBMC_SUB: return FloatOp::Sub;
    case __GPUBMC_MIN: return FloatOp::Min;
    case __GPUBMC_MAX: return FloatOp::Max;
    default: throw Unmodelled("this atomic operation on floating point");
  }
}

// An atomic access is one word, and needs that word's alignment.
AccessMode as_atomic(AccessMode mode, llvm::Type* type) {
  const unsigned width = type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getKnownMinValue();
  if (type->isVectorTy() || !llvm::is_contained({8U, 16U, 32U, 64U}, width)) {
    throw Unmodelled("an atomic access that is not to one value of 1, 2, 4 or 8 bytes");
  }
  if (!is_atomic(mode.order)) throw Unmodelled("a read-modify-write with the scope of one thread");
  mode.alignment = width / 8;
  return mode;
}

// Visits the words that make up a plain access of any size, with their offsets and widths.
void for_each_word(unsigned bytes, AccessMode mode, llvm::function_ref<void(unsigned, unsigned, AccessMode)> visit) {
  for (unsigned at = 0; at < bytes;) {
    const unsigned size = std::min(llvm::bit_floor(bytes - at), 8U);
    visit(at, size * 8, mode);
    at += size;
    mode.alignment = 1;
  }
}

}  // namespace

unsigned selected(const llvm::CallInst& call, unsigned position) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(position))->getLimitedValue(UINT32_MAX);
}

Order marked_order(unsigned order) {
  return std::array{
      Order::Relaxed, Order::Acquire, Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst}[order];
}

Scope marked_scope(unsigned scope) {
  return std::array{Scope::Warp, Scope::Block, Scope::Device, Scope::System, Scope::Warp, Scope::Cluster}[scope];
}

Home marked_home(unsigned home) {
  using enum Home::Kind;
  if (home >= __GPUBMC_ON_DEVICE) return {Device, static_cast<uint8_t>(home - __GPUBMC_ON_DEVICE)};
  return {std::array{Anywhere, Host, Nowhere, Caller}[home]};
}

Spaces marked_spaces(unsigned spaces) {
  return std::array{Spaces::None, Spaces::Shared, Spaces::Global, Spaces::All}[spaces];
}

Parts FunctionLowering::allocate(llvm::AllocaInst& local) {
  const Operand size =
      emit_(Op::Mul, scalar(local.getArraySize(), 64), program_.layout.getTypeAllocSize(local.getAllocatedType()));
  const auto* variable = llvm::cast_or_null<llvm::DIVariable>(local.getMetadata(kVariableTag));
  Instruction& allocation = emit_.emit(Op::Allocate, {size}, {kObjectWidth});
  if (program_.has_host_side) allocation.home.kind = Home::Kind::Caller;
  if (variable != nullptr) allocation.variable = program_.debug.variable(*variable);
  if (variable != nullptr && program_.code.source[program_.code.source[allocation.variable].site].is_user &&
      llvm::PointerMayBeCaptured(&local, true, true)) {
    program_.assume(
        "a local variable whose address is passed on is taken to outlive its scope, so a later use is not found");
  }
  return {allocation.results[0], Operand::constant(0, 64)};
}

AccessMode FunctionLowering::native_mode(llvm::Instruction& access) const {
  AccessMode mode;
  if (access.isAtomic()) {
    llvm::SmallVector<llvm::StringRef> names;
    access.getContext().getSyncScopeNames(names);
    const unsigned scope = scope_named(names[*llvm::getAtomicSyncScopeID(&access)]);
    const auto order =
        llvm::TypeSwitch<llvm::Instruction*, llvm::AtomicOrdering>(&access)
            .Case<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::FenceInst>(
                [](auto* known) { return known->getOrdering(); })
            .Default([](auto* other) { return llvm::cast<llvm::AtomicCmpXchgInst>(other)->getSuccessOrdering(); });
    mode = mode_of(order_of(order), scope);
    mode.stays_in_space = llvm::StringRef(names[*llvm::getAtomicSyncScopeID(&access)]).ends_with("one-as");
    if (program_.is_harness && scope == __GPUBMC_SYSTEM) mode.scope = Scope::Ambient;
  } else if (access.hasMetadata(kVolatileTag)) {
    mode.is_volatile = true;
    if (program_.request.volatile_is_relaxed) mode.order = Order::Relaxed;
  }
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) {
    // Clang claims all that it knows of the alignment, which may be more than any access needs. A compiler may join
    // neighbouring accesses up to the widest that NVIDIA's and AMD's GPUs have; OpenCL requires that of its vectors.
    const uint64_t widest = program_.is_opencl ? 128 : 16;
    mode.alignment = std::min(llvm::getLoadStoreAlignment(&access).value(), widest);
  }
  return mode;
}

Parts FunctionLowering::native_access(llvm::Instruction& access) {
  AccessMode mode = native_mode(access);
  const auto operand = [&](unsigned position) { return access.getOperand(position); };
  switch (access.getOpcode()) {
    case llvm::Instruction::Load: return load(operand(0), access.getType(), mode);
    case llvm::Instruction::Store: store(operand(1), operand(0), mode); return {};
    case llvm::Instruction::Fence: fence(mode); return {};
    case llvm::Instruction::AtomicRMW:
      return update(operand(0), operand(1), update_of(llvm::cast<llvm::AtomicRMWInst>(access).getOperation()), mode);
    default: break;
  }
  const auto& exchange = llvm::cast<llvm::AtomicCmpXchgInst>(access);
  mode.failure_order = order_of(exchange.getFailureOrdering());
  mode.weak = exchange.isWeak();
  return compare_exchange(operand(0), operand(1), operand(2), mode);
}

Parts FunctionLowering::marked_access(Marker marker, llvm::CallInst& call) {
  const auto argument = [&](unsigned position) { return call.getArgOperand(position); };
  const bool is_opencl = program_.is_opencl;
  const auto mode_at = [&](unsigned order, unsigned scope) {
    AccessMode mode = mode_of(marked_order(selected(call, order)), selected(call, scope));
    mode.stays_in_space =
        is_opencl && marker != Marker::Fence && mode.order > Order::Relaxed && mode.order != Order::SeqCst;
    return mode;
  };
  switch (marker) {
    case Marker::Load: return load(argument(0), call.getType(), mode_at(1, 2));
    case Marker::Store: store(argument(0), argument(1), mode_at(2, 3)); return {};
    case Marker::Update: return update(argument(0), argument(1), selected(call, 2), mode_at(3, 4));
    case Marker::Reduce: {
      AccessMode mode = mode_at(3, 4);
      mode.is_reduction = true;
      return update(argument(0), argument(1), selected(call, 2), mode);
    }
    case Marker::Fence: {
      AccessMode mode = mode_at(0, 1);
      mode.spaces = marked_spaces(selected(call, 2));
      fence(mode);
      return {};
    }
    default: break;
  }
  AccessMode mode = mode_at(4, 6);
  mode.failure_order = read_order(marked_order(selected(call, 5)));
  mode.stays_in_space = mode.stays_in_space || (is_opencl && mode.failure_order == Order::Acquire);
  mode.weak = selected(call, 3) != 0;
  return compare_exchange(argument(0), argument(1), argument(2), mode);
}

Operand FunctionLowering::word(llvm::Value* value) {
  return value->getType()->isPointerTy() ? emit_.address(parts(value)) : parts(value)[0];
}

Parts FunctionLowering::from_word(Operand word, llvm::Type* type) {
  return type->isPointerTy() ? emit_.pointer(word) : Parts{word};
}

Parts FunctionLowering::load(llvm::Value* pointer, llvm::Type* type, AccessMode mode) {
  if (type->isVectorTy()) throw Unmodelled("an access to a vector of bits");
  if (is_atomic(mode.order) && !mode.is_volatile) mode = as_atomic(mode, type);
  mode.order = read_order(mode.order);
  mode = through(pointer, mode);
  const Parts from = parts(pointer);
  const unsigned bytes = program_.layout.getTypeStoreSize(type);
  Parts value = resize(emit_, {Operand::constant(0, 8)}, bytes * 8);
  for_each_word(bytes, mode, [&](unsigned at, unsigned width, AccessMode word_mode) {
    Instruction& access = emit_.emit(Op::Load, {from[0], emit_(Op::Add, from[1], at)}, {width});
    access.access = word_mode;
    const Operand word = access.results[0];
    Operand& part = value[at / 8];
    part = emit_(Op::Or, part, emit_(Op::Shl, emit_.resize(word, part.width), uint64_t{at % 8} * 8));
  });
  return type->isPointerTy() ? emit_.pointer(value[0]) : resize(emit_, value, type->getScalarSizeInBits());
}

void FunctionLowering::store(llvm::Value* pointer, llvm::Value* value, AccessMode mode) {
  llvm::Type* type = value->getType();
  if (type->isVectorTy()) throw Unmodelled("an access to a vector of bits");
  if (is_atomic(mode.order) && !mode.is_volatile) mode = as_atomic(mode, type);
  mode.order = write_order(mode.order);
  mode = through(pointer, mode);
  const Parts to = parts(pointer);
  const unsigned bytes = program_.layout.getTypeStoreSize(type);
  const Parts bits = type->isPointerTy() ? Parts{word(value)} : resize(emit_, parts(value), bytes * 8);
  for_each_word(bytes, mode, [&](unsigned at, unsigned width, AccessMode word_mode) {
    const Operand word = emit_.resize(emit_(Op::LShr, bits[at / 8], uint64_t{at % 8} * 8), width);
    emit_.emit(Op::Store, {to[0], emit_(Op::Add, to[1], at), word}).access = word_mode;
  });
}

Parts FunctionLowering::update(llvm::Value* pointer, llvm::Value* operand, unsigned kind, AccessMode mode) {
  static_assert(static_cast<unsigned>(Update::Dec) == __GPUBMC_DEC);
  llvm::Type* type = operand->getType();
  mode = through(pointer, as_atomic(mode, type));
  const bool is_float = type->isFloatingPointTy() && kind != __GPUBMC_EXCHANGE;
  const FloatOperation floating = is_float ? FloatOperation{float_update(kind), format_of(type)} : FloatOperation{};
  const Parts at = parts(pointer);
  const Operand bits = word(operand);
  Instruction& access = emit_.emit(Op::Update, {at[0], at[1], bits}, {bits.width});
  access.access = mode;
  access.update = is_float ? Update::Float : static_cast<Update>(kind);
  access.floating = floating;
  return from_word(access.results[0], type);
}

Parts FunctionLowering::compare_exchange(llvm::Value* pointer, llvm::Value* expected, llvm::Value* desired,
                                         AccessMode mode) {
  mode = through(pointer, as_atomic(mode, desired->getType()));
  const Parts at = parts(pointer);
  const Operand old = word(expected);
  Instruction& access = emit_.emit(Op::CompareExchange, {at[0], at[1], old, word(desired)}, {old.width, 1});
  access.access = mode;
  const Operand succeeded = access.results[1];
  Parts result = from_word(access.results[0], desired->getType());
  result.push_back(succeeded);
  return result;
}

void FunctionLowering::fence(AccessMode mode) {
  if (std::exchange(mode.stays_in_space, false)) {
    for (const Space space : kSpaces) fence({.order = mode.order, .scope = mode.scope, .spaces = only(space)});
  } else if (mode.order > Order::Relaxed && mode.spaces != Spaces::None) {
    emit_.emit(Op::Fence, {}).access = mode;
  }
}

}  // namespace gpubmc::frontend
