// PTX's arithmetic, comparisons and conversions. Floating point rounds to nearest and keeps subnormal numbers, so
// `.ftz` and the approximate forms are computed as the exact ones, and directed rounding is refused.
#include <llvm/ADT/StringSwitch.h>

#include "core/ir/floating.hpp"
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

Value* apply(IRBuilder<>& builder, FloatOp op, ArrayRef<Value*> operands) {
  SmallVector<Value*> arguments{builder.getInt32(static_cast<unsigned>(op))};
  append_range(arguments, operands);
  return call_marker(builder, Marker::Float, operands[0]->getType(), arguments);
}

Value* saturated(IRBuilder<>& builder, Value* value) {
  Value* at_least_zero = apply(builder, FloatOp::Max, {value, ConstantFP::get(value->getType(), 0)});
  return apply(builder, FloatOp::Min, {at_least_zero, ConstantFP::get(value->getType(), 1)});
}

Value* floating(Instruction& instruction, Type* type) {
  IRBuilder<>& builder = instruction.builder;
  const StringRef name = instruction.name;
  const auto x = [&](size_t position) { return instruction.read(position, type); };
  Value* a = x(1);
  if (name == "add") return builder.CreateFAdd(a, x(2));
  if (name == "sub") return builder.CreateFSub(a, x(2));
  if (name == "mul") return builder.CreateFMul(a, x(2));
  if (name == "div") return builder.CreateFDiv(a, x(2));
  if (name == "neg") return builder.CreateFNeg(a);
  if (name == "abs") return builder.CreateUnaryIntrinsic(Intrinsic::fabs, a);
  if (name == "rcp") return builder.CreateFDiv(ConstantFP::get(type, 1), a);
  if (name == "rsqrt") return builder.CreateFDiv(ConstantFP::get(type, 1), apply(builder, FloatOp::Sqrt, {a}));
  if (name == "fma" || name == "mad") return apply(builder, FloatOp::Fma, {a, x(2), x(3)});
  if (name == "min" || name == "max") {
    instruction.require_count(3, 3);
    return apply(builder, name == "min" ? FloatOp::Min : FloatOp::Max, {a, x(2)});
  }
  const auto op = StringSwitch<std::optional<FloatOp>>(name)
                      .Case("sqrt", FloatOp::Sqrt)
                      .Case("ex2", FloatOp::Exp2)
                      .Case("lg2", FloatOp::Log2)
                      .Case("sin", FloatOp::Sin)
                      .Case("cos", FloatOp::Cos)
                      .Case("tanh", FloatOp::Tanh)
                      .Default(std::nullopt);
  if (!op) instruction.refuse();
  return apply(builder, *op, {a});
}

// With `.cc` the carry goes to the condition code, and a name that ends in `c` takes it from there.
Value* add_with_carry(Instruction& instruction, Value* a, Value* b, bool subtracts) {
  IRBuilder<>& builder = instruction.builder;
  const bool takes = instruction.name.ends_with("c");
  const bool gives = instruction.take("cc");
  const auto op = subtracts ? BinaryOperator::Sub : BinaryOperator::Add;
  if (!takes && !gives) return builder.CreateBinOp(op, a, b);
  if (takes && instruction.carry == nullptr) throw Refusal("a carry that another function's inline assembly sets");
  if (instruction.carry == nullptr) instruction.carry = new_register(builder, builder.getInt1Ty());
  Value* carry =
      takes ? static_cast<Value*>(builder.CreateLoad(builder.getInt1Ty(), instruction.carry)) : builder.getFalse();
  Value* partial = builder.CreateBinOp(op, a, b);
  Value* total = builder.CreateBinOp(op, partial, builder.CreateZExt(carry, a->getType()));
  const auto wrapped = subtracts ? CmpInst::ICMP_UGT : CmpInst::ICMP_ULT;
  if (gives) {
    builder.CreateStore(
        builder.CreateOr(builder.CreateICmp(wrapped, partial, a), builder.CreateICmp(wrapped, total, partial)),
        instruction.carry);
  }
  return total;
}

Value* product(Instruction& instruction, const DataType& data) {
  IRBuilder<>& builder = instruction.builder;
  enum { kLow, kHigh, kWide };
  const int part = instruction.take_one_of({"lo", "hi", "wide"});
  if (part < 0) instruction.refuse();
  Type* type = part == kLow ? data.type : builder.getIntNTy(2 * data.width());
  const auto x = [&](size_t at) {
    return builder.CreateIntCast(instruction.read(at, data.type), type, data.is_signed);
  };
  Value* whole = builder.CreateMul(x(1), x(2));
  return part == kHigh ? builder.CreateTrunc(builder.CreateLShr(whole, data.width()), data.type) : whole;
}

Value* integer(Instruction& instruction, const DataType& data) {
  IRBuilder<>& builder = instruction.builder;
  const StringRef name = instruction.name;
  if (name == "mul") return product(instruction, data);
  if (name == "mad" || name == "madc") {
    Value* value = product(instruction, data);
    return add_with_carry(instruction, value, instruction.read(3, value->getType()), false);
  }
  Value* a = instruction.read(1, data.type);
  if (name == "neg") return builder.CreateNeg(a);
  if (name == "abs") return builder.CreateBinaryIntrinsic(Intrinsic::abs, a, builder.getFalse());
  Value* b = instruction.read(2, data.type);
  if (name == "min") return builder.CreateBinaryIntrinsic(data.is_signed ? Intrinsic::smin : Intrinsic::umin, a, b);
  if (name == "max") return builder.CreateBinaryIntrinsic(data.is_signed ? Intrinsic::smax : Intrinsic::umax, a, b);
  if (name == "div") return data.is_signed ? builder.CreateSDiv(a, b) : builder.CreateUDiv(a, b);
  if (name == "rem") return data.is_signed ? builder.CreateSRem(a, b) : builder.CreateURem(a, b);
  if (!is_contained({"add", "addc", "sub", "subc"}, name)) instruction.refuse();
  const bool subtracts = name.starts_with("sub");
  if (name.size() == 3 && data.is_signed && instruction.take("sat")) {
    return builder.CreateBinaryIntrinsic(subtracts ? Intrinsic::ssub_sat : Intrinsic::sadd_sat, a, b);
  }
  return add_with_carry(instruction, a, b, subtracts);
}

CmpInst::Predicate take_comparison(Instruction& instruction, const DataType& data) {
  using C = CmpInst;
  const int at = instruction.take_one_of({"eq", "ne", "lt", "le", "gt", "ge"});
  if (data.is_float()) {
    if (at >= 0) return std::array{C::FCMP_OEQ, C::FCMP_ONE, C::FCMP_OLT, C::FCMP_OLE, C::FCMP_OGT, C::FCMP_OGE}[at];
    const int other = instruction.take_one_of({"equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"});
    if (other < 0) instruction.refuse();
    return std::array{C::FCMP_UEQ, C::FCMP_UNE, C::FCMP_ULT, C::FCMP_ULE,
                      C::FCMP_UGT, C::FCMP_UGE, C::FCMP_ORD, C::FCMP_UNO}[other];
  }
  constexpr std::array kUnsigned{C::ICMP_EQ, C::ICMP_NE, C::ICMP_ULT, C::ICMP_ULE, C::ICMP_UGT, C::ICMP_UGE};
  if (at >= 0) return data.is_signed && at >= 2 ? C::getSignedPredicate(kUnsigned[at]) : kUnsigned[at];
  const int other = instruction.take_one_of({"lo", "ls", "hi", "hs"});
  if (other < 0) instruction.refuse();
  return kUnsigned[other + 2];
}

// `setp` gives the outcome and its opposite; `set` gives all ones, or 1.0, for true.
void compare(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  const std::optional<DataType> result =
      instruction.name == "set" ? std::optional(instruction.take_type()) : std::nullopt;
  const DataType data = instruction.take_type();
  if (data.type->isVectorTy()) instruction.refuse();
  instruction.take("ftz");
  Value* a = instruction.read(1, data.type);
  Value* holds = builder.CreateCmp(take_comparison(instruction, data), a, instruction.read(2, data.type));
  Value* fails = builder.CreateNot(holds);
  if (const int at = instruction.take_one_of({"and", "or", "xor"}); at >= 0) {
    const auto op = std::array{BinaryOperator::And, BinaryOperator::Or, BinaryOperator::Xor}[at];
    holds = builder.CreateBinOp(op, holds, instruction.read_predicate(3));
    fails = builder.CreateBinOp(op, fails, instruction.read_predicate(3));
  }
  if (!result) return instruction.write_pair(holds, fails);
  Value* truth = result->is_float() ? ConstantFP::get(result->type, 1) : Constant::getAllOnesValue(result->type);
  instruction.write(instruction[0], builder.CreateSelect(holds, truth, Constant::getNullValue(result->type)));
}

void convert(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  const DataType to = instruction.take_type();
  const DataType from = instruction.take_type();
  if (from.type->isVectorTy()) instruction.refuse();
  instruction.ignore({"rn", "ftz"});
  Value* value = instruction.read(1, from.type);
  if (const int at = instruction.take_one_of({"rni", "rzi", "rmi", "rpi"}); at >= 0) {
    if (!from.is_float()) instruction.refuse();
    value = apply(builder, std::array{FloatOp::Rint, FloatOp::Trunc, FloatOp::Floor, FloatOp::Ceil}[at], {value});
  }
  const auto between_floats = [&](Value* real) {
    Type* type = to.type->getScalarType();
    const bool is_as_wide = type->getPrimitiveSizeInBits() == from.width();
    return builder.CreateFPCast(is_as_wide ? builder.CreateFPCast(real, builder.getDoubleTy()) : real, type);
  };
  if (!to.is_float() && from.is_float()) {
    instruction.take("sat");
    value = builder.CreateIntrinsic(to.is_signed ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {to.type, from.type},
                                    {value});
  } else if (!to.is_float()) {
    value = builder.CreateIntCast(value, to.type, from.is_signed);
  } else if (to.type->isVectorTy()) {
    if (!from.is_float()) instruction.refuse();
    Value* high = builder.CreateVectorSplat(2, between_floats(value));
    value = builder.CreateInsertElement(high, between_floats(instruction.read(2, from.type)), uint64_t{0});
  } else if (from.is_float()) {
    value = between_floats(value);
  } else {
    value = from.is_signed ? builder.CreateSIToFP(value, to.type) : builder.CreateUIToFP(value, to.type);
  }
  if (to.is_float() && instruction.take("sat")) value = saturated(builder, value);
  instruction.write(instruction[0], value, to.is_signed);
}

}  // namespace

bool translate_arithmetic(Instruction& instruction) {
  constexpr std::array kNames{"add", "addc", "sub", "subc", "mul",  "mad",   "madc", "fma", "div", "rem", "neg",
                              "abs", "min",  "max", "rcp",  "sqrt", "rsqrt", "ex2",  "lg2", "sin", "cos", "tanh"};
  if (instruction.name == "setp" || instruction.name == "set") {
    compare(instruction);
  } else if (instruction.name == "cvt") {
    convert(instruction);
  } else if (!is_contained(kNames, instruction.name)) {
    return false;
  } else if (const DataType data = instruction.take_type(); data.is_float()) {
    instruction.ignore({"rn", "ftz", "approx", "full"});
    Value* value = floating(instruction, data.type);
    instruction.write(instruction[0], instruction.take("sat") ? saturated(instruction.builder, value) : value);
  } else {
    instruction.write(instruction[0], integer(instruction, data), data.is_signed);
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
