#include "frontend/ptx/instruction.hpp"

#include <llvm/IR/Module.h>

#include "core/support/invariant.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

Type* llvm_type(const ptx_opcode::Type& type, IRBuilder<>& builder) {
  if (!type.is_float()) return builder.getIntNTy(type.width);
  if (type.width > 16) return type.width == 32 ? builder.getFloatTy() : builder.getDoubleTy();
  Type* lane = type.kind == ptx_opcode::Type::Kind::BrainFloat ? builder.getBFloatTy() : builder.getHalfTy();
  return type.lanes == 1 ? lane : FixedVectorType::get(lane, type.lanes);
}

Value* recast(IRBuilder<>& builder, Value* value, Type* type) {
  const auto bits = [&](Type* of) { return of->isVectorTy() ? builder.getIntNTy(of->getPrimitiveSizeInBits()) : of; };
  return builder.CreateBitCast(reinterpret(builder, builder.CreateBitCast(value, bits(value->getType())), bits(type)),
                               type);
}

}  // namespace

AllocaInst* new_register(IRBuilder<>& builder, Type* type) {
  return IRBuilder<>(&builder.GetInsertBlock()->getParent()->getEntryBlock().front()).CreateAlloca(type);
}

void Instruction::ignore(std::initializer_list<std::string_view> qualifiers) {
  for (const std::string_view qualifier : qualifiers) take(qualifier);
}

DataType Instruction::take_type() {
  const std::optional<ptx_opcode::Type> type = opcode.take_type();
  if (!type) refuse();
  return {llvm_type(*type, builder), type->is_signed(), *type};
}

void Instruction::require_all_taken() const {
  if (!opcode.remaining().empty()) refuse();
}

void Instruction::refuse() const { refuse("`" + statement_.spelling + "`"); }

void Instruction::refuse(const std::string& what) const {
  throw Refusal(what + (is_in_file() ? " at " + scopes_.front().file + ":" + std::to_string(statement_.line)
                                     : " in inline assembly"));
}

void Instruction::require_count(size_t least, size_t most) const {
  if (!statement_.is_malformed && count() >= least && count() <= most) return;
  refuse("`" + statement_.spelling + "` with these operands");
}

const Term& Instruction::operator[](size_t position) const {
  require_count(position + 1, SIZE_MAX);
  return statement_.operands[position];
}

AllocaInst* Instruction::find_register(const std::string& register_name) {
  const std::string stem = StringRef(register_name).rtrim("0123456789").str();
  for (NameScope& scope : reverse(scopes_)) {
    if (const auto found = scope.registers.find(register_name); found != scope.registers.end()) return found->second;
    if (scope.symbols.contains(register_name)) return nullptr;
    // The name of a family may itself end in digits.
    for (size_t size = stem.size(); size < register_name.size(); ++size) {
      const auto family = scope.families.find(register_name.substr(0, size));
      uint64_t member = 0;
      if (family != scope.families.end() && !StringRef(register_name).drop_front(size).getAsInteger(10, member) &&
          member < family->second.second)
        return scope.registers[register_name] = new_register(builder, family->second.first);
    }
  }
  return nullptr;
}

Value* Instruction::find_symbol(const std::string& symbol) const {
  for (const NameScope& scope : reverse(scopes_)) {
    if (scope.registers.contains(symbol)) return nullptr;
    if (const auto found = scope.symbols.find(symbol); found != scope.symbols.end()) return found->second;
  }
  return nullptr;
}

Value* Instruction::read_as_it_is(const Term& term) {
  if (term.kind == Term::Kind::Integer) return builder.getInt64(term.bits);
  if (term.kind == Term::Kind::Sum) return read(term, builder.getInt64Ty());
  if (term.kind != Term::Kind::Name) refuse();
  if (AllocaInst* local = find_register(term.name)) return builder.CreateLoad(local->getAllocatedType(), local);
  if (Value* symbol = find_symbol(term.name)) {
    Value* generic = reinterpret(builder, symbol, builder.getPtrTy());
    if (symbol->getType()->getPointerAddressSpace() == kSharedSpace)
      return call_marker(builder, Marker::SharedAddress, builder.getInt64Ty(), {generic});
    // An instruction, so that arithmetic on it is not folded into a constant.
    return builder.Insert(new PtrToIntInst(generic, builder.getInt64Ty()));
  }
  if (Value* value = special_register(*this, term.name)) return value;
  refuse("the name `" + term.name + "`");
}

Value* Instruction::read(const Term& term, Type* type) {
  if (term.kind == Term::Kind::Real) {
    if (term.is_single_pattern && type->getPrimitiveSizeInBits() == 32)
      return recast(builder, builder.getInt32(term.bits), type);
    Type* written = type->isIntegerTy(64) ? builder.getDoubleTy() : builder.getFloatTy();
    return recast(builder, ConstantFP::get(type->isFloatingPointTy() ? type : written, term.real), type);
  }
  if (term.kind == Term::Kind::Sum && type->isIntegerTy()) {
    Value* total = ConstantInt::get(type, 0);
    for (Term part : term.parts) {
      const bool subtracts = std::exchange(part.is_negated, false);
      total = builder.CreateBinOp(subtracts ? BinaryOperator::Sub : BinaryOperator::Add, total, read(part, type));
    }
    return total;
  }
  if (term.kind == Term::Kind::Integer && type->isFPOrFPVectorTy() && term.bits != 0) refuse();
  Value* value = read_as_it_is(term);
  if (!type->isIntegerTy(1)) return recast(builder, value, type);
  if (!value->getType()->isIntegerTy()) refuse();
  return term.is_negated ? builder.CreateIsNull(value) : builder.CreateIsNotNull(value);
}

void Instruction::write(const Term& term, Value* value, bool is_signed) {
  if (term.kind != Term::Kind::Name) refuse();
  if (term.name == "_") return;
  AllocaInst* local = find_register(term.name);
  if (local == nullptr) refuse("the name `" + term.name + "`");
  Type* type = local->getAllocatedType();
  if (is_signed && type->isIntegerTy() && value->getType()->isIntegerTy()) {
    value = builder.CreateSExtOrTrunc(value, type);
  }
  builder.CreateStore(recast(builder, value, type), local);
}

void Instruction::write_pair(Value* result, Value* predicate) {
  const Term& target = (*this)[0];
  if (target.parts.size() != 2) return write(target, result);
  write(target.parts[0], result);
  write(target.parts[1], predicate);
}

Value* Instruction::number(Order order) {
  invariant(is_atomic(order), "a plain access has no marker");
  constexpr std::array kNumbers{
      -1, __ATOMIC_RELAXED, __ATOMIC_ACQUIRE, __ATOMIC_RELEASE, __ATOMIC_ACQ_REL, __ATOMIC_SEQ_CST};
  return number(kNumbers.at(static_cast<size_t>(order)));
}

Value* Instruction::number(Scope scope) {
  constexpr std::array kNumbers{__GPUBMC_WARP, __GPUBMC_BLOCK, __GPUBMC_CLUSTER, __GPUBMC_DEVICE, __GPUBMC_SYSTEM};
  return number(kNumbers.at(static_cast<size_t>(scope)));
}

Value* Instruction::number(Update update) {
  constexpr std::array kNumbers{__GPUBMC_EXCHANGE,     __GPUBMC_ADD,  __GPUBMC_SUB, __GPUBMC_AND, __GPUBMC_OR,
                                __GPUBMC_XOR,          __GPUBMC_NAND, __GPUBMC_MIN, __GPUBMC_MAX, __GPUBMC_UNSIGNED_MIN,
                                __GPUBMC_UNSIGNED_MAX, __GPUBMC_INC,  __GPUBMC_DEC};
  static_assert(kNumbers.size() == static_cast<size_t>(Update::Float));
  return number(kNumbers.at(static_cast<size_t>(update)));
}

void Instruction::tag_function(const char* tag) {
  builder.GetInsertBlock()->getParent()->setMetadata(tag, MDNode::get(builder.getContext(), {}));
}

Value* Instruction::call_runtime(StringRef function, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(
      module.getOrInsertFunction(("__gpubmc_" + function).str(), FunctionType::get(result, types, false)), arguments);
}

}  // namespace gpubmc::frontend::ptx
