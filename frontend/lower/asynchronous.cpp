// The markers of agents, split barriers, clusters and operations of a whole warp.
#include "frontend/lower/function.hpp"

namespace gpubmc::frontend {
namespace {

static_assert(__GPUBMC_QUEUES == kQueues && __GPUBMC_AGENTS == kAgentTraits.size());
static_assert(__GPUBMC_PHASE_AT == phase_word::kPhase.from && __GPUBMC_TAG_AT == phase_word::kTag.from &&
              __GPUBMC_BYTES_AT == phase_word::kBytes.from && __GPUBMC_ARRIVED_IN_AT == phase_step::kArrivedIn.from);

}  // namespace

Parts FunctionLowering::asynchronous(Marker marker, llvm::CallInst& call) {
  const auto argument = [&](unsigned position) { return call.getArgOperand(position); };
  switch (marker) {
    case Marker::Issue: {
      // The runtime's functions have no source, so the agent takes that of its issue.
      auto* body = llvm::cast<llvm::Function>(argument(1)->stripPointerCasts());
      Parts operands{Operand::of(program_.copy_at(*body, emit_.site))};
      for (const Operand& part : thread_record_) operands.push_back(like(part, 0));
      for (llvm::Value* passed : llvm::drop_begin(call.args(), 2)) {
        // For what the report must say of the alignment that a Qualified marker asks of a variable.
        if (passed->getType()->isPointerTy()) through(passed, {});
        llvm::append_range(operands, parts(passed));
      }
      emit_.emit(Op::Issue, std::move(operands)).agent = static_cast<AgentKind>(selected(call, 0));
      return {};
    }
    case Marker::Commit: emit_.emit(Op::Commit, {}).queue = static_cast<Queue>(selected(call, 0)); return {};
    case Marker::Await: {
      Instruction& wait = emit_.emit(Op::Await, {scalar(argument(2), 32)});
      wait.queue = static_cast<Queue>(selected(call, 0));
      wait.awaited = static_cast<Awaited>(selected(call, 1));
      return {};
    }
    case Marker::ProxyFence: emit_.emit(Op::ProxyFence, {}).access.spaces = marked_spaces(selected(call, 0)); return {};
    case Marker::InBlock: {
      const Parts pointer = parts(argument(0));
      return {emit_.emit(Op::InBlock, {pointer[0], scalar(argument(1), 32)}, {kObjectWidth}).results[0], pointer[1]};
    }
    case Marker::RankOf: return emit_.emit(Op::RankOf, {parts(argument(0))[0]}, {32}).results;
    case Marker::Variant: {
      Code& code = program_.code;
      if (index(code.variant) == 0) code.variant = program_.add(StaticObject{.storage = Storage::Constant, .size = 1});
      code.variants = static_cast<uint8_t>(selected(call, 0));
      return emit_.emit(Op::Load, {Operand::of(code.variant), Operand::constant(0, 64)}, {8}).results;
    }
    case Marker::WarpMeet:
    case Marker::WarpMove: return whole_warp(marker, call);
    default: return split_barrier(marker, call);
  }
}

Parts FunctionLowering::split_barrier(Marker marker, llvm::CallInst& call) {
  const Parts at = parts(call.getArgOperand(0));
  const Operand operand = scalar(call.getArgOperand(1), marker == Marker::PhaseTest ? 32 : 64);
  AccessMode mode{.alignment = sizeof(uint64_t)};
  if (marker == Marker::SetBarrier) {
    mode.barrier_use = selected(call, 2) != 0 ? BarrierUse::Inval : BarrierUse::Init;
  } else {
    mode.order = marked_order(selected(call, 2));
    mode.scope = marked_scope(selected(call, 3));
    mode.barrier_use = selected(call, 4) != 0 ? BarrierUse::BuiltinStep : BarrierUse::Step;
    // Not even a later fence acquires through an arrival.
    mode.is_reduction = marker == Marker::PhaseStep && !acquires(mode.order);
  }
  mode = through(call.getArgOperand(0), mode);
  if (marker == Marker::SetBarrier) {
    emit_.emit(Op::Store, {at[0], at[1], operand}).access = mode;
    return {};
  }
  if (marker == Marker::PhaseStep) {
    Instruction& step = emit_.emit(Op::Update, {at[0], at[1], operand}, {64});
    step.access = mode;
    step.update = Update::Phase;
    return step.results;
  }
  Instruction& test = emit_.emit(Op::Test, {at[0], at[1], operand}, {1, 1});
  test.access = mode;
  const Parts results = test.results;
  static_assert(__GPUBMC_TEST_PASSED == 1 && __GPUBMC_TEST_LIVE == 2);
  return {emit_(Op::Or, emit_.resize(results[0], 32), emit_(Op::Shl, emit_.resize(results[1], 32), 1))};
}

Parts FunctionLowering::whole_warp(Marker marker, llvm::CallInst& call) {
  const bool moves = marker == Marker::WarpMove;
  if (moves && call.use_empty()) return {Operand::constant(0, widths_of(call.getType())[0])};
  const Operand none = Operand::constant(0, 64);
  Parts operands{Operand::constant(UINT64_MAX >> (64 - program_.code.warp_size), 64),
                 moves ? none : scalar(call.getArgOperand(0), 64), none,
                 moves ? parts(call.getArgOperand(0)).at(0) : Operand::constant(0, 32),
                 moves ? scalar(call.getArgOperand(1), 32) : Operand::constant(0, 32)};
  Instruction& barrier = emit_.emit(Op::Barrier, std::move(operands), widths_of(call.getType()));
  barrier.participants = Participants::Warp;
  barrier.access.spaces = Spaces::None;
  barrier.is_aligned = true;
  // A meeting with a result gives the lanes that came to it.
  barrier.exchange = moves ? Exchange::Shuffle : barrier.results.empty() ? Exchange::None : Exchange::Ballot;
  if (barrier.exchange == Exchange::Ballot) barrier.operands[3] = Operand::constant(1, 32);
  barrier.only_exchanges = moves;
  barrier.precedes_agent = !moves && selected(call, 1) != 0;
  return barrier.results;
}

}  // namespace gpubmc::frontend
