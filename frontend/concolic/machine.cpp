// Control flow, calls and accesses.
#include "frontend/concolic/machine.hpp"

#include <llvm/IR/Operator.h>

#include "frontend/passes/support.hpp"

namespace gpubmc::frontend::concolic {
using namespace llvm;
namespace {

constexpr size_t kMostFrames = 200;

}  // namespace

unsigned width_of(const llvm::Type* scalar) {
  const unsigned width = scalar->getScalarSizeInBits();
  return width == 0 || width > 64 ? 64 : width;
}

Input::Kind kind_of(const llvm::Type* scalar) {
  if (scalar->isPointerTy()) return Input::Kind::IsNull;
  if (scalar->isFloatingPointTy()) return Input::Kind::Float;
  return width_of(scalar) <= 8 ? Input::Kind::Choice : Input::Kind::Integer;
}

Machine::Machine(const Module& module, Flow& flow, Terms& terms, Memory& memory, uint64_t most_steps)
    : layout_(module.getDataLayout()), flow_(flow), terms_(terms), memory_(memory), most_steps_(most_steps) {}

Values Machine::zeros(llvm::Type* type) {
  const bool has_leaves = type->isAggregateType() || type->isVectorTy();
  return Values(has_leaves ? leaves_of(type, layout_).size() : 1);
}

const Values& Machine::value_of(const Value* value) {
  static const Values nothing(1);
  if (const auto* fixed = dyn_cast<Constant>(value)) {
    if (const auto known = constants_.find(fixed); known != constants_.end()) return known->second;
    Values computed = constant(*fixed);
    return constants_[fixed] = std::move(computed);
  }
  const auto slot = frame().flow->slots.find(value);
  if (slot == frame().flow->slots.end()) return nothing;
  Values& values = frame().slots[slot->second];
  if (values.empty()) values = zeros(value->getType());
  return values;
}

Values Machine::load(Scalar address, llvm::Type* type, uint64_t /*alignment*/) {
  const auto read = [&](llvm::Type* scalar, uint64_t offset) {
    const unsigned width = width_of(scalar);
    return terms_.extract(memory_.read(address.bits + offset, (width + 7) / 8, kind_of(scalar)), 0, width);
  };
  if (!type->isAggregateType() && !type->isVectorTy()) return {read(type, 0)};
  Values values;
  for (const Leaf& leaf : leaves_of(type, layout_)) values.push_back(read(leaf.type, leaf.offset));
  return values;
}

void Machine::store(Scalar address, llvm::Type* type, const Values& values, const llvm::Instruction& /*origin*/) {
  const auto write = [&](llvm::Type* scalar, uint64_t offset, Scalar value) {
    const unsigned width = width_of(scalar);
    const unsigned size = (width + 7) / 8;
    memory_.write(address.bits + offset, size, width % 8 == 0 ? value : terms_.apply(Op::ZExt, 8 * size, width, value));
  };
  if (!type->isAggregateType() && !type->isVectorTy()) return write(type, 0, values[0]);
  for (const auto [leaf, value] : zip(leaves_of(type, layout_), values)) write(leaf.type, leaf.offset, value);
}

void Machine::copy(Scalar to, Scalar from, Scalar size, const CallBase& /*origin*/) {
  memory_.copy(to.bits, from.bits, size.bits);
}

Values Machine::call(const llvm::Function& function, ArrayRef<Values> arguments) {
  if (frames_.size() >= kMostFrames) throw End(Trace::Ending::Stopped);
  const uint64_t context = frames_.empty() ? 0 : site();
  Frame& own = frames_.emplace_back(Frame{&function, &flow_.of(function), context});
  own.slots.resize(own.flow->slots.size());
  for (const auto [parameter, given] : zip(function.args(), arguments)) {
    Values& slot = own.slots[parameter.getArgNo()];
    if (given.size() == zeros(parameter.getType()).size()) slot = given;
    if (!parameter.hasByValAttr() || frames_.size() == 1 || given.empty()) continue;
    const uint64_t size = layout_.getTypeAllocSize(parameter.getParamByValType());
    slot = {{own.locals.emplace_back(memory_.allocate({.origin = &parameter, .size = size}))}};
    memory_.copy(slot[0].bits, given[0].bits, size);
  }
  const BasicBlock* from = nullptr;
  for (const BasicBlock* block = &function.getEntryBlock();;) {
    run_block(*block, from);
    if (const auto* exit = dyn_cast<ReturnInst>(own.at)) {
      Values result = exit->getReturnValue() != nullptr ? value_of(exit->getReturnValue()) : Values(1);
      for (const uint64_t local : own.locals) memory_.release(local);
      frames_.pop_back();
      return result;
    }
    from = std::exchange(block, branch(*own.at));
  }
}

// Up to its terminator.
void Machine::run_block(const BasicBlock& block, const BasicBlock* from) {
  Frame& own = frame();
  enter(block, from);
  for (const llvm::Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
    if (++steps_ > most_steps_) throw End(Trace::Ending::Stopped);
    own.at = &instruction;
    if (instruction.isTerminator() && !isa<InvokeInst>(instruction)) break;
    Values result = execute(instruction);
    if (!instruction.getType()->isVoidTy()) own.slots[own.flow->slots.lookup(&instruction)] = std::move(result);
  }
}

bool Machine::try_any_iteration(const llvm::Loop& loop, const BasicBlock& inside) {
  Frame before = frame();
  Memory::Snapshot memory = memory_.snapshot();
  const auto outer = std::exchange(tried_, {&loop, frames_.size()});
  memory_.lose_writes_since(before.loops[&loop].second);
  unsigned arrivals = 0;
  try {
    const BasicBlock* from = before.at->getParent();
    for (const BasicBlock* block = &inside; loop.contains(block); from = std::exchange(block, branch(*frame().at))) {
      if (block == loop.getHeader() && ++arrivals == 2) break;
      run_block(*block, from);
    }
  } catch (const End&) {
    frames_.resize(tried_.second);
  }
  tried_ = outer;
  frame() = std::move(before);
  memory_.restore(std::move(memory));
  return arrivals == 2;
}

void Machine::enter(const BasicBlock& block, const BasicBlock* from) {
  Frame& own = frame();
  if (const llvm::Loop* loop = own.flow->loops.getLoopFor(&block); loop != nullptr && loop->getHeader() == &block) {
    auto& [arrivals, entered_at] = own.loops[loop];
    if (!loop->contains(from)) {
      arrivals = 0;
      entered_at = memory_.now();
    }
    ++arrivals;
  }
  on_block(block);
  SmallVector<std::pair<unsigned, Values>, 2> incoming;
  for (const PHINode& phi : block.phis())
    incoming.emplace_back(own.flow->slots.lookup(&phi), value_of(phi.getIncomingValueForBlock(from)));
  for (auto& [slot, values] : incoming) own.slots[slot] = std::move(values);
}

// What a loop that is cut short has written is lost, since it would have written more. One that is tried goes on.
const BasicBlock* Machine::way_out(const BasicBlock& block, const BasicBlock* taken, bool is_open) {
  const Flow::OfFunction& flow = *frame().flow;
  const llvm::Loop* loop = flow.loops.getLoopFor(&block);
  if (loop == nullptr) return nullptr;
  const auto inside = find_if(successors(&block), [&](const BasicBlock* next) { return loop->contains(next); });
  for (const BasicBlock* next : successors(&block)) {
    if (loop->contains(next) || flow.is_doomed(next)) continue;
    if (tried_ == std::pair(loop, frames_.size())) return *inside;
    const bool is_cut = gives_up(*loop);
    if (next == taken ? is_open : is_cut) on_unfinished(*loop, **inside);
    if (!is_cut) continue;
    memory_.lose_writes_since(frame().loops[loop].second);
    return next;
  }
  return nullptr;
}

const BasicBlock* Machine::branch(const llvm::Instruction& terminator) {
  if (const auto* invoke = dyn_cast<InvokeInst>(&terminator)) return invoke->getNormalDest();
  if (terminator.getNumSuccessors() == 0) throw End(Trace::Ending::Failed);
  if (terminator.getNumSuccessors() == 1) return terminator.getSuccessor(0);
  const Scalar value = value_of(terminator.getOperand(0))[0];
  const auto* choice = dyn_cast<SwitchInst>(&terminator);
  if (choice == nullptr) {
    const BasicBlock* taken = terminator.getSuccessor(value.bits != 0 ? 0 : 1);
    const BasicBlock* other = terminator.getSuccessor(value.bits != 0 ? 1 : 0);
    const BasicBlock* forced = way_out(*terminator.getParent(), taken, value.is_symbolic());
    if (forced == other || (forced != nullptr && is_trying())) return forced;
    if (value.is_symbolic()) on_fork({value, site(), taken, other});
    return taken;
  }
  const auto label_of = [](const auto& one) { return one.getCaseValue()->getValue().getLimitedValue(); };
  const auto match = find_if(choice->cases(), [&](const auto& one) { return label_of(one) == value.bits; });
  const BasicBlock* taken = match != choice->case_end() ? match->getCaseSuccessor() : choice->getDefaultDest();
  if (!value.is_symbolic()) return taken;
  // The case that matches comes last, so that each other one can be had without going against it.
  const auto compare = [&](uint64_t label, const BasicBlock* other) {
    const unsigned width = width_of(choice->getCondition()->getType());
    on_fork({terms_.apply(Op::Eq, 1, width, value, {label}), site(label), taken, other});
  };
  for (const auto& one : choice->cases()) {
    if (label_of(one) != value.bits) compare(label_of(one), one.getCaseSuccessor());
  }
  if (match != choice->case_end()) compare(value.bits, choice->getDefaultDest());
  return taken;
}

Values Machine::execute(const llvm::Instruction& instruction) {
  const auto operand = [&](unsigned position) { return value_of(instruction.getOperand(position))[0]; };
  switch (instruction.getOpcode()) {
    case llvm::Instruction::Alloca: {
      const uint64_t size = layout_.getTypeAllocSize(cast<AllocaInst>(instruction).getAllocatedType());
      const uint64_t address = memory_.allocate({.origin = &instruction, .size = size * operand(0).bits});
      return {{frame().locals.emplace_back(address)}};
    }
    case llvm::Instruction::Load:
      return load(operand(0), instruction.getType(), cast<LoadInst>(instruction).getAlign().value());
    case llvm::Instruction::Store:
      store(operand(1), instruction.getOperand(0)->getType(), value_of(instruction.getOperand(0)), instruction);
      return {};
    case llvm::Instruction::AtomicRMW: return load(operand(0), instruction.getType(), 1);
    case llvm::Instruction::AtomicCmpXchg: return {operand(1), {1}};
    case llvm::Instruction::Call:
    case llvm::Instruction::Invoke: {
      Values result = execute_call(cast<CallBase>(instruction));
      result.resize(zeros(instruction.getType()).size());
      return result;
    }
    case llvm::Instruction::Select:
      if (operand(0).is_symbolic() && !instruction.getOperand(0)->getType()->isVectorTy())
        on_fork({operand(0), site()});
      [[fallthrough]];
    default: return compute(cast<Operator>(instruction));
  }
}

Values Machine::execute_call(const CallBase& call) {
  SmallVector<Values> arguments;
  for (const Value* argument : call.args()) arguments.push_back(value_of(argument));
  const auto* callee = dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
  if (callee == nullptr) {
    const Object* target = memory_.object_at(value_of(call.getCalledOperand())[0].bits);
    callee = target != nullptr ? dyn_cast_or_null<llvm::Function>(target->origin) : nullptr;
  }
  if (callee != nullptr) {
    if (std::optional<Values> result = intercept(call, *callee, arguments)) return *result;
    if (!callee->isDeclaration()) return this->call(*callee, arguments);
    if (std::optional<Values> result = call_common(call, *callee, arguments)) return *result;
  }
  if (call.doesNotReturn()) throw End(Trace::Ending::Failed);
  return call_unknown(call, arguments);
}

}  // namespace gpubmc::frontend::concolic
