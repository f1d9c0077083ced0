// Calls: of functions that were not inlined, of integer intrinsics, and of markers.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>

#include "frontend/lower/function.hpp"
#include "frontend/lower/integers.hpp"

namespace gpubmc::frontend {
namespace {

// Empty unless the argument is a literal.
std::string text_at(const llvm::CallInst& call, unsigned position) {
  llvm::StringRef text;
  if (position >= call.arg_size() || !llvm::getConstantStringInfo(call.getArgOperand(position), text)) return {};
  return text.str();
}

std::string describe_undefined(const llvm::Function& callee) {
  if (callee.getName().starts_with("llvm.va_")) return "a function with variable arguments";
  if (callee.getName().starts_with("llvm.threadlocal")) return "a thread-local variable";
  const std::string name = readable_name(callee.getName());
  if (callee.isIntrinsic()) return "a call of `" + name + "`";
  const std::string word = name.find_first_of("<> (") == std::string::npos ? name : "'" + name + "'";
  return "a call of `" + name + "`, which has no definition in the files given (add its file, or pass --opaque " +
         word + " if it touches no memory),";
}

}  // namespace

Parts FunctionLowering::call(llvm::CallInst& call) {
  if (call.isInlineAsm()) throw Unmodelled("inline assembly");
  if (const std::optional<Marker> known = marker_of(call)) return marker(*known, call);
  const llvm::Function* callee = callee_of(call);
  if (callee != nullptr && callee->isIntrinsic()) return intrinsic(call);
  if (callee != nullptr && callee->isDeclaration()) throw Unmodelled(describe_undefined(*callee));
  Parts operands{parts(call.getCalledOperand())[0]};
  llvm::append_range(operands, thread_record_);
  for (llvm::Value* argument : call.args()) llvm::append_range(operands, parts(argument));
  return emit_.emit(Op::Call, std::move(operands), widths_of(call.getType())).results;
}

Parts FunctionLowering::intrinsic(llvm::CallInst& call) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  const llvm::SmallVector<llvm::Value*> arguments(call.args());
  const auto refuse = [&] { return Unmodelled(describe_undefined(*callee_of(call))); };
  if (id == llvm::Intrinsic::ptrmask && !call.getType()->isVectorTy()) {
    return emit_.pointer(emit_(Op::And, word(arguments[0]), scalar(arguments[1], 64)));
  }
  if (id == llvm::Intrinsic::fptosi_sat || id == llvm::Intrinsic::fptoui_sat) {
    const unsigned opcode = id == llvm::Intrinsic::fptosi_sat ? llvm::Instruction::FPToSI : llvm::Instruction::FPToUI;
    return lane_by_lane(arguments, [&](const std::vector<Parts>& in) {
      return convert(opcode, arguments[0]->getType(), call.getType(), in[0]);
    });
  }
  if (id == llvm::Intrinsic::is_fpclass)
    return lane_by_lane(arguments, [&](const std::vector<Parts>& in) {
      const FloatFormat format = format_of(arguments[0]->getType());
      return Parts{is_in_class(emit_, in[0][0], format, in[1][0].bits)};
    });
  if (call.getType()->isStructTy() && !arguments.empty() && arguments[0]->getType()->isVectorTy()) throw refuse();
  return lane_by_lane(arguments, [&](const std::vector<Parts>& in) {
    Parts scalars;
    for (const Parts& argument : in) {
      if (argument.size() != 1) throw refuse();
      scalars.push_back(argument[0]);
    }
    std::optional<Parts> result = integer_intrinsic(emit_, id, scalars);
    if (!result) throw refuse();
    return std::move(*result);
  });
}

Parts FunctionLowering::marker(Marker marker, llvm::CallInst& call) {
  for (const Selector& selector : selectors_of(marker)) {
    if (selector.argument >= call.arg_size() || selected(call, selector.argument) >= selector.values) {
      throw Unmodelled("a memory order or scope that does not exist");
    }
  }
  const auto argument = [&](unsigned position) { return call.getArgOperand(position); };
  switch (marker) {
    case Marker::Load:
    case Marker::Store:
    case Marker::Update:
    case Marker::Reduce:
    case Marker::CompareExchange:
    case Marker::Fence: return marked_access(marker, call);
    case Marker::BlockBarrier:
    case Marker::BlockCount:
    case Marker::NumberedBarrier:
    case Marker::NumberedCount:
    case Marker::CountedBarrier:
    case Marker::CountedVote:
    case Marker::WarpBarrier:
    case Marker::WarpBallot:
    case Marker::WarpShuffle: return barrier(marker, call);
    case Marker::WarpMeet:
    case Marker::WarpMove:
    case Marker::Issue:
    case Marker::Commit:
    case Marker::Await:
    case Marker::ProxyFence:
    case Marker::SetBarrier:
    case Marker::PhaseStep:
    case Marker::PhaseTest:
    case Marker::InBlock:
    case Marker::RankOf:
    case Marker::Variant: return asynchronous(marker, call);
    case Marker::WarpWidth:
      if (program_.is_opencl)
        program_.assume("a sub-group has " + std::to_string(program_.code.warp_size) + " work-items (--warp-size)");
      return {Operand::constant(program_.code.warp_size, 32)};
    case Marker::ExcusesExited: return {Operand::constant(program_.excuses_exited ? 1 : 0, 1)};
    case Marker::Qualified: return parts(argument(0));
    case Marker::Placement: return {placement(scalar(argument(0), 64))};
    case Marker::Site: return {Operand::constant(program_.numbered_sites++, 32)};
    case Marker::SiteState: {
      Instruction& state = emit_.emit(Op::Shared, {}, {kObjectWidth});
      state.slot = program_.hidden_slot(selected(call, 0));
      return {state.results[0], Operand::constant(0, 64)};
    }
    case Marker::Incomplete: {
      const std::optional<Dim3>& block = program_.request.block;
      if (program_.has_host_side || (block && block->volume() > selected(call, 0))) {
        program_.code.incomplete_reason = program_.code.source.where(emit_.site) + ": " + text_at(call, 1);
      }
      return {};
    }
    case Marker::AddressOf:
    case Marker::Forget:
    case Marker::SharedAddress:
    case Marker::SharedPointer:
    case Marker::IsStrict:
    case Marker::WarpsConverge:
    case Marker::WaitForCounters:
    case Marker::FencedSpaces: throw std::logic_error("a marker that the passes answer reached the lowering");
    case Marker::Position: {
      Instruction& position = emit_.emit(Op::Position, {}, {32});
      position.position = static_cast<Position>(selected(call, 0));
      position.axis = selected(call, 1);
      return position.results;
    }
    case Marker::Unknown: {
      const bool is_indeterminate = !call.arg_empty();
      if (call.getType()->isPointerTy()) return emit_.pointer(emit_.unknown(64, is_indeterminate));
      Parts values;
      for (const unsigned width : widths_of(call.getType())) values.push_back(emit_.unknown(width, is_indeterminate));
      return values;
    }
    case Marker::Unspecified: return unspecified(call);
    case Marker::Float: return float_marker(call);
    case Marker::IsConstant:
    case Marker::Never: return {Operand::constant(0, 1)};
    case Marker::SetScope: emit_.emit(Op::SetScope, {}).access.scope = marked_scope(selected(call, 0)); return {};
    case Marker::SetBlock:
    case Marker::SetDevice:
      if (!program_.is_harness) throw Unmodelled("an annotation that moves a kernel's thread");
      return emit_.emit(marker == Marker::SetBlock ? Op::SetBlock : Op::SetDevice, {scalar(argument(0), 32)}).results;
    case Marker::Allocate: {
      Instruction& allocation = emit_.emit(Op::Allocate, {scalar(argument(0), 64)}, {kObjectWidth});
      allocation.storage = Storage::Heap;
      allocation.zeroed = selected(call, 1) != 0;
      allocation.allocator = static_cast<Allocator>(selected(call, 2));
      allocation.home = marked_home(selected(call, 3));
      const auto* pointer = llvm::cast_or_null<llvm::DIVariable>(call.getMetadata(kVariableTag));
      if (pointer != nullptr) allocation.variable = program_.debug.pointee(*pointer);
      return {allocation.results[0], Operand::constant(0, 64)};
    }
    case Marker::Free:
      emit_.emit(Op::Free, parts(argument(0))).allocator = static_cast<Allocator>(selected(call, 1));
      return {};
    case Marker::ObjectOf: return {parts(argument(0))[0]};
    case Marker::CopyHere:
      return {Operand::of(program_.copy_at(*llvm::cast<llvm::Function>(argument(0)), emit_.site)),
              Operand::constant(0, 64)};
    case Marker::Spawn: return spawn(call);
    case Marker::Launch: return launch(call);
    case Marker::Join: return emit_.emit(Op::Join, {scalar(argument(0), 64)}).results;
    case Marker::ThreadRecord:
      return thread_record_.empty() ? parts(llvm::Constant::getNullValue(call.getType())) : thread_record_;
    case Marker::Exit: return stop(Terminator::Kind::Exit);
    case Marker::Fail: {
      const std::string assertion = text_at(call, 1);
      return stop(Terminator::Kind::Assertion,
                  assertion.empty() ? text_at(call, 0) : "assertion `" + assertion + "` fails");
    }
    case Marker::Cut: return stop(Terminator::Kind::Assume);
    case Marker::Misuse: return stop(Terminator::Kind::Misuse, text_at(call, 0));
    case Marker::MisuseCollective: return stop(Terminator::Kind::Mismatch, text_at(call, 0));
    case Marker::Undecided: return stop(Terminator::Kind::Undecided, text_at(call, 0));
    case Marker::Assumes: program_.assume(text_at(call, 0)); return {};
    case Marker::Unsupported: break;
  }
  throw Unmodelled(text_at(call, 0));
}

Parts FunctionLowering::barrier(Marker marker, llvm::CallInst& call) {
  const auto argument = [&](unsigned position, unsigned width) { return scalar(call.getArgOperand(position), width); };
  const Operand unused = Operand::constant(0, 64);
  Instruction barrier{.operands = {unused, unused, unused, Operand::constant(0, 32), Operand::constant(0, 32)}};
  Parts& operands = barrier.operands;
  const auto in_warp = [&](Spaces spaces) {
    barrier.participants = Participants::Warp;
    barrier.access.spaces = spaces;
    operands[0] = emit_(Op::And, argument(0, 64), UINT64_MAX >> (64 - program_.code.warp_size));
  };
  const auto by_count = [&] {
    barrier.participants = Participants::Counted;
    const Parts name = parts(call.getArgOperand(0));
    operands[0] = emit_.resize(name[0], 64);
    operands[1] = name[1];
    operands[2] = argument(1, 64);
  };
  const auto offer = [&](Exchange exchange, Operand value) {
    barrier.exchange = exchange;
    operands[3] = value;
  };
  switch (marker) {
    case Marker::BlockBarrier: barrier.access.spaces = marked_spaces(selected(call, 0)); break;
    case Marker::BlockCount:
      barrier.access.spaces = marked_spaces(selected(call, 1));
      if (!call.use_empty()) offer(Exchange::Count, argument(0, 32));
      break;
    case Marker::NumberedCount: offer(Exchange::Count, argument(1, 32)); [[fallthrough]];
    case Marker::NumberedBarrier: operands[1] = argument(0, 64); break;
    case Marker::CountedBarrier:
      by_count();
      if (!call.use_empty()) barrier.exchange = Exchange::Elect;
      break;
    case Marker::CountedVote:
      by_count();
      offer(Exchange::Count, argument(2, 32));
      break;
    case Marker::WarpBarrier: in_warp(marked_spaces(selected(call, 1))); break;
    case Marker::WarpBallot:
      in_warp(Spaces::None);
      offer(Exchange::Ballot, argument(1, 32));
      operands[1] = argument(2, 64);
      break;
    default:
      in_warp(Spaces::None);
      offer(Exchange::Shuffle, parts(call.getArgOperand(1)).at(0));
      operands[4] = argument(2, 32);
      operands[1] = argument(3, 64);
  }
  Instruction& emitted =
      emit_.emit(Op::Barrier, std::move(operands),
                 barrier.exchange == Exchange::None ? std::vector<unsigned>() : widths_of(call.getType()));
  emitted.participants = barrier.participants;
  emitted.exchange = barrier.exchange;
  emitted.access = barrier.access;
  emitted.is_aligned = is_aligned(call, program_.code.lanes_run_together);
  return emitted.results;
}

Parts FunctionLowering::spawn(llvm::CallInst& call) {
  // A thread of the runtime's has no source but the call that starts it.
  auto* body = llvm::dyn_cast<llvm::Function>(call.getArgOperand(0));
  const bool is_sourceless = body != nullptr && !body->isDeclaration() && body->getSubprogram() == nullptr;
  Parts operands{is_sourceless ? Operand::of(program_.copy_at(*body, emit_.site)) : parts(call.getArgOperand(0))[0]};
  for (llvm::Value* argument : llvm::drop_begin(call.args(), thread_record_.empty() ? 2 : 1)) {
    llvm::append_range(operands, parts(argument));
  }
  return emit_.emit(Op::Spawn, std::move(operands), {64}).results;
}

Parts FunctionLowering::launch(llvm::CallInst& call) {
  Parts operands{parts(call.getArgOperand(0))[0]};
  for (unsigned at = 1; at < kLaunchOperands; ++at) operands.push_back(scalar(call.getArgOperand(at), 32));
  for (const Operand& part : thread_record_) operands.push_back(like(part, 0));
  for (llvm::Value* argument : llvm::drop_begin(call.args(), kLaunchOperands))
    llvm::append_range(operands, parts(argument));
  return emit_.emit(Op::Launch, std::move(operands), {64}).results;
}

}  // namespace gpubmc::frontend
