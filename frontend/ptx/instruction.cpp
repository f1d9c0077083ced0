#include "frontend/ptx/instruction.hpp"

#include <llvm/IR/Module.h>

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

std::optional<DataType> type_named(StringRef name, IRBuilder<>& builder) {
  if (name == "pred") return DataType{builder.getInt1Ty()};
  if (name == "f32") return DataType{builder.getFloatTy()};
  if (name == "f64") return DataType{builder.getDoubleTy()};
  const bool is_pair = name.consume_back("x2");
  if (name == "f16" || name == "bf16") {
    Type* lane = name == "f16" ? builder.getHalfTy() : builder.getBFloatTy();
    return DataType{is_pair ? FixedVectorType::get(lane, 2) : lane};
  }
  const bool is_signed = name.consume_front("s");
  if (is_pair || !(is_signed || name.consume_front("u") || name.consume_front("b"))) return std::nullopt;
  unsigned width = 0;
  if (name.getAsInteger(10, width) || !is_contained({8U, 16U, 32U, 64U, 128U}, width)) return std::nullopt;
  return DataType{builder.getIntNTy(width), is_signed};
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

bool Instruction::take(StringRef qualifier) {
  const auto found = find(qualifiers_, qualifier);
  if (found == qualifiers_.end()) return false;
  qualifiers_.erase(found);
  return true;
}

int Instruction::take_one_of(std::initializer_list<StringRef> choices) {
  const auto* found = find_if(choices, [&](StringRef choice) { return take(choice); });
  return found == choices.end() ? -1 : static_cast<int>(found - choices.begin());
}

void Instruction::ignore(std::initializer_list<StringRef> qualifiers) {
  for (const StringRef qualifier : qualifiers) take(qualifier);
}

void Instruction::ignore_starting(StringRef prefix) {
  std::erase_if(qualifiers_, [&](StringRef qualifier) { return qualifier.starts_with(prefix); });
}

DataType Instruction::take_type() {
  for (auto qualifier = qualifiers_.begin(); qualifier != qualifiers_.end(); ++qualifier) {
    if (const std::optional<DataType> type = type_named(*qualifier, builder)) {
      qualifiers_.erase(qualifier);
      return *type;
    }
  }
  refuse();
}

void Instruction::require_all_taken() const {
  if (!qualifiers_.empty()) refuse();
}

void Instruction::refuse() const { throw Refusal("`" + statement_.spelling + "` in inline assembly"); }

void Instruction::require_count(size_t least, size_t most) const {
  if (!statement_.is_malformed && count() >= least && count() <= most) return;
  throw Refusal("`" + statement_.spelling + "` with these operands in inline assembly");
}

const Term& Instruction::operator[](size_t position) const {
  require_count(position + 1, SIZE_MAX);
  return statement_.operands[position];
}

AllocaInst* Instruction::find_register(const std::string& register_name) const {
  for (const Scope& scope : reverse(scopes_)) {
    if (const auto found = scope.registers.find(register_name); found != scope.registers.end()) return found->second;
  }
  return nullptr;
}

Value* Instruction::read_as_it_is(const Term& term) {
  if (term.kind == Term::Kind::Integer) return builder.getInt64(term.bits);
  if (term.kind != Term::Kind::Name) refuse();
  if (AllocaInst* local = find_register(term.name)) return builder.CreateLoad(local->getAllocatedType(), local);
  if (Value* value = special_register(*this, term.name)) return value;
  throw Refusal("the name `" + term.name + "` in inline assembly");
}

Value* Instruction::read(const Term& term, Type* type) {
  if (term.kind == Term::Kind::Real) {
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
  if (local == nullptr) throw Refusal("the name `" + term.name + "` in inline assembly");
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

Value* Instruction::call_runtime(StringRef function, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(
      module.getOrInsertFunction(("__gpubmc_" + function).str(), FunctionType::get(result, types, false)), arguments);
}

}  // namespace gpubmc::frontend::ptx
