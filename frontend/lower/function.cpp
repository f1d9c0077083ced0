#include "frontend/lower/function.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

namespace gpubmc::frontend {
namespace {

std::string text_of(const llvm::Type* type) {
  if (type->isX86_FP80Ty()) return "long double";
  std::string text;
  llvm::raw_string_ostream(text) << *type;
  return text;
}

void require_modelled(llvm::Type* type) {
  if (type->isVoidTy() || type->isAggregateType() || !widths_of(type).empty()) return;
  throw Unmodelled("a value of type `" + text_of(type) + "`");
}

}  // namespace

std::vector<unsigned> widths_of(llvm::Type* type) {
  if (type->isPointerTy()) return {kObjectWidth, 64};
  if (type->isIntegerTy() || type->isFloatingPointTy()) {
    const unsigned width = type->getScalarSizeInBits();
    if (width <= 64) return {width};
    if (width <= 128 && type->isIntegerTy()) return {64, width - 64};
  }
  std::vector<unsigned> widths;
  if (type->isStructTy()) {
    for (llvm::Type* field : type->subtypes()) llvm::append_range(widths, widths_of(field));
  } else if (type->isArrayTy() || llvm::isa<llvm::FixedVectorType>(type)) {
    const std::vector<unsigned> element = widths_of(type->getContainedType(0));
    const uint64_t count =
        type->isArrayTy() ? type->getArrayNumElements() : llvm::cast<llvm::FixedVectorType>(type)->getNumElements();
    for (uint64_t at = 0; at < count; ++at) llvm::append_range(widths, element);
  }
  return widths;
}

FloatFormat format_of(llvm::Type* type) {
  switch (type->getScalarType()->getTypeID()) {
    case llvm::Type::HalfTyID: return FloatFormat::Half;
    case llvm::Type::BFloatTyID: return FloatFormat::BFloat;
    case llvm::Type::FloatTyID: return FloatFormat::Single;
    case llvm::Type::DoubleTyID: return FloatFormat::Double;
    default: throw Unmodelled("a value of type `" + text_of(type) + "`");
  }
}

FunctionLowering::FunctionLowering(ProgramLowering& program, llvm::Function& function, SiteId site)
    : program_(program), function_(function), fallback_site_(site) {}

Function FunctionLowering::lower() {
  const llvm::DISubprogram* source = function_.getSubprogram();
  emit_.function.name = source != nullptr ? source_name(*source) : readable_name(function_.getName());
  if (program_.module.getNamedMetadata(kThreadRecordsTag) != nullptr) {
    thread_record_ = emit_.function.parameters = registers_for(llvm::PointerType::getUnqual(function_.getContext()));
  }
  for (llvm::Argument& parameter : function_.args()) {
    llvm::append_range(emit_.function.parameters, values_[&parameter] = registers_for(parameter.getType()));
  }
  // In this order a value is lowered before its uses, but for those in phis.
  const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function_);
  for (llvm::BasicBlock* block : order) {
    blocks_[block] = block->isEntryBlock() ? CodeBlockId{} : emit_.new_block();
    for (llvm::PHINode& phi : block->phis()) values_[&phi] = registers_for(phi.getType());
  }
  for (llvm::BasicBlock* block : order) lower(*block);
  return std::move(emit_.function);
}

void FunctionLowering::lower(llvm::BasicBlock& block) {
  emit_.block = blocks_[&block];
  has_stopped_ = false;
  for (llvm::Instruction& instruction : llvm::make_range(block.getFirstNonPHIIt(), block.end())) {
    emit_.site = instruction.getDebugLoc() ? program_.debug.site(instruction.getDebugLoc().get()) : fallback_site_;
    try {
      if (instruction.isTerminator()) {
        terminate(instruction);
      } else {
        Parts result = lower(instruction);
        if (!instruction.use_empty()) values_[&instruction] = std::move(result);
      }
    } catch (const Unmodelled& construct) {
      stop(Terminator::Kind::Unsupported, construct.what());
    }
    if (has_stopped_) break;
  }
}

Parts FunctionLowering::lower(llvm::Instruction& instruction) {
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return this->call(*call);
  if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) return allocate(*local);
  require_modelled(instruction.getType());
  for (const llvm::Value* operand : instruction.operand_values()) require_modelled(operand->getType());
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) || instruction.isAtomic())
    return native_access(instruction);
  if (const std::optional<Operand> bytes = distance(instruction)) return {*bytes};
  if (llvm::isa<llvm::ExtractValueInst, llvm::InsertValueInst>(instruction)) return field_operation(instruction);
  return operation(llvm::cast<llvm::Operator>(instruction));
}

void FunctionLowering::terminate(llvm::Instruction& end) {
  if (auto* branch = llvm::dyn_cast<llvm::BranchInst>(&end)) {
    std::vector<Edge> edges;
    edges.reserve(branch->getNumSuccessors());
    for (unsigned at = 0; at < branch->getNumSuccessors(); ++at)
      edges.push_back(edge(*end.getParent(), *branch->getSuccessor(at)));
    if (branch->isConditional()) {
      emit_.end(Terminator::Kind::Branch, parts(branch->getCondition()), std::move(edges));
    } else {
      emit_.end(Terminator::Kind::Jump, {}, std::move(edges));
    }
  } else if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&end)) {
    emit_.end(Terminator::Kind::Return, exit->getReturnValue() != nullptr ? parts(exit->getReturnValue()) : Parts());
  } else if (llvm::isa<llvm::UnreachableInst>(end)) {
    stop(Terminator::Kind::Assertion, "control reaches a point that must be unreachable");
  } else {
    throw Unmodelled(std::string("the instruction `") + end.getOpcodeName() + "`");
  }
}

Edge FunctionLowering::edge(llvm::BasicBlock& from, llvm::BasicBlock& to) {
  Edge edge{.target = blocks_[&to]};
  for (llvm::PHINode& phi : to.phis()) {
    const Parts incoming = parts(phi.getIncomingValueForBlock(&from));
    for (const auto [target, source] : llvm::zip(values_[&phi], incoming)) edge.moves.push_back({target, source});
  }
  return edge;
}

Parts FunctionLowering::registers_for(llvm::Type* type) {
  Parts registers;
  for (const unsigned width : widths_of(type)) registers.push_back(emit_.function.new_register(width));
  return registers;
}

Parts FunctionLowering::parts(llvm::Value* value) {
  if (auto* known = llvm::dyn_cast<llvm::Constant>(value)) return constant(*known);
  // A value that was not lowered is defined after a stop, so this use cannot be reached.
  const auto [found, is_new] = values_.try_emplace(value);
  if (is_new) found->second = registers_for(value->getType());
  return found->second;
}

Operand FunctionLowering::scalar(llvm::Value* value, unsigned width, bool is_signed) {
  if (!value->getType()->isIntegerTy()) throw Unmodelled("a call with an argument of the wrong type");
  require_modelled(value->getType());
  return emit_.resize(parts(value)[0], width, is_signed);
}

Parts FunctionLowering::constant(llvm::Constant& value) {
  const std::vector<unsigned> widths = widths_of(value.getType());
  Parts result;
  if (widths.empty()) return result;
  if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) {
    for (const unsigned width : widths)
      result.push_back(value.isNullValue() ? Operand::constant(0, width) : emit_.unknown(width));
  } else if (llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(value)) {
    const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&value);
    const llvm::APInt bits = real != nullptr ? real->getValue().bitcastToAPInt() : value.getUniqueInteger();
    for (size_t at = 0; at < widths.size(); ++at)
      result.push_back(Operand::constant(bits.getRawData()[at % bits.getNumWords()], widths[at]));
  } else if (auto* symbol = llvm::dyn_cast<llvm::GlobalValue>(&value)) {
    return global(*symbol);
  } else if (llvm::isa<llvm::ConstantExpr>(value)) {
    return operation(llvm::cast<llvm::Operator>(value));
  } else if (llvm::isa<llvm::ConstantAggregate, llvm::ConstantDataSequential>(value)) {
    for (unsigned at = 0; value.getAggregateElement(at) != nullptr; ++at)
      llvm::append_range(result, constant(*value.getAggregateElement(at)));
  } else {
    throw Unmodelled("the address of a label");
  }
  return result;
}

Parts FunctionLowering::global(llvm::GlobalValue& value) {
  const Operand start = Operand::constant(0, 64);
  auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
  if (variable == nullptr || variable->getAddressSpace() != kSharedAddressSpace) {
    return {Operand::of(program_.object_of(value)), start};
  }
  const uint32_t slot = program_.slot_of(*variable);
  const auto [known, is_new] = shared_.try_emplace(slot);
  if (is_new) {
    // In the entry block, which precedes every use.
    const CodeBlockId current = std::exchange(emit_.block, CodeBlockId{});
    Instruction& instruction = emit_.emit(Op::Shared, {}, {kObjectWidth});
    instruction.slot = slot;
    known->second = instruction.results[0];
    emit_.block = current;
  }
  return {known->second, start};
}

Parts FunctionLowering::stop(Terminator::Kind kind, std::string message) {
  emit_.end(kind, {}, {}, std::move(message));
  has_stopped_ = true;
  return {};
}

}  // namespace gpubmc::frontend
