// PTX's arithmetic, comparisons and conversions.
#include <llvm/ADT/StringSwitch.h>

#include "frontend/passes/numbers.hpp"
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

Rounding take_rounding(Instruction& instruction) {
  return static_cast<Rounding>(std::max(instruction.take_one_of({"rn", "rz", "rp", "rm"}), 0));
}

// A subnormal number becomes the zero of its sign.
Value* flushed(IRBuilder<>& builder, Value* value) {
  Type* type = value->getType();
  const unsigned width = type->getScalarSizeInBits();
  Value* bits = builder.CreateBitCast(value, type->getWithNewType(builder.getIntNTy(width)));
  Value* zero = builder.CreateBitCast(builder.CreateAnd(bits, APInt::getSignMask(width)), type);
  return builder.CreateSelect(builder.createIsFPClass(value, fcSubnormal), zero, value);
}

Value* saturated(IRBuilder<>& builder, Value* value) {
  Value* at_least_zero = apply(builder, FloatOp::Max, {value, ConstantFP::get(value->getType(), 0)});
  return apply(builder, FloatOp::Min, {at_least_zero, ConstantFP::get(value->getType(), 1)});
}

// It multiplies by the reciprocal, which is flushed to zero for the largest divisors.
Value* approximate_quotient(IRBuilder<>& builder, Value* a, Value* b) {
  Value* reciprocal = flushed(builder, apply(builder, FloatOp::Div, {ConstantFP::get(b->getType(), 1), b}));
  return builder.CreateSelect(builder.createIsFPClass(reciprocal, fcZero),
                              apply(builder, FloatOp::Mul, {a, reciprocal}), apply(builder, FloatOp::Div, {a, b}));
}

Value* floating(Instruction& instruction, Type* type, bool flushes) {
  IRBuilder<>& builder = instruction.builder;
  const StringRef name = instruction.name;
  const Rounding rounding = take_rounding(instruction);
  const int approximation = instruction.take_one_of({"approx", "full"});
  if (approximation >= 0) note_fast_form(builder);
  const auto x = [&](size_t position) {
    Value* value = instruction.read(position, type);
    return flushes ? flushed(builder, value) : value;
  };
  Value* a = x(1);
  if (name == "neg") return builder.CreateFNeg(a);
  if (name == "abs") return builder.CreateUnaryIntrinsic(Intrinsic::fabs, a);
  if (name == "copysign") return builder.CreateBinaryIntrinsic(Intrinsic::copysign, x(2), a);
  if (name == "rcp") return apply(builder, FloatOp::Div, {ConstantFP::get(type, 1), a}, rounding);
  if (name == "div" && approximation == 0) return approximate_quotient(builder, a, x(2));
  if (name == "fma" || name == "mad") return apply(builder, FloatOp::Fma, {a, x(2), x(3)}, rounding);
  const auto op = StringSwitch<std::optional<FloatOp>>(name)
                      .Case("add", FloatOp::Add)
                      .Case("sub", FloatOp::Sub)
                      .Case("mul", FloatOp::Mul)
                      .Case("div", FloatOp::Div)
                      .Case("min", FloatOp::Min)
                      .Case("max", FloatOp::Max)
                      .Case("sqrt", FloatOp::Sqrt)
                      .Case("rsqrt", FloatOp::Rsqrt)
                      .Case("ex2", FloatOp::Exp2)
                      .Case("lg2", FloatOp::Log2)
                      .Case("sin", FloatOp::Sin)
                      .Case("cos", FloatOp::Cos)
                      .Case("tanh", FloatOp::Tanh)
                      .Default(std::nullopt);
  if (!op) instruction.refuse();
  if (*op == FloatOp::Sqrt || *op >= FloatOp::Rsqrt) return apply(builder, *op, {a}, rounding);
  instruction.require_count(3, 3);
  return apply(builder, *op, {a, x(2)}, rounding);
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

// Of the low 24 bits of each factor. The high part is bits 16 to 47.
Value* narrow_product(Instruction& instruction, const DataType& data) {
  IRBuilder<>& builder = instruction.builder;
  const int part = instruction.take_one_of({"lo", "hi"});
  if (part < 0 || data.width() != 32) instruction.refuse();
  const auto x = [&](size_t at) {
    return builder.CreateIntCast(instruction.read(at, builder.getIntNTy(24)), builder.getInt64Ty(), data.is_signed);
  };
  return builder.CreateTrunc(builder.CreateLShr(builder.CreateMul(x(1), x(2)), part == 0 ? 0 : 16), data.type);
}

Value* integer(Instruction& instruction, const DataType& data) {
  IRBuilder<>& builder = instruction.builder;
  const StringRef name = instruction.name;
  if (name == "mul") return product(instruction, data);
  if (name == "mul24") return narrow_product(instruction, data);
  if (name == "mad24") return builder.CreateAdd(narrow_product(instruction, data), instruction.read(3, data.type));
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
  if (name == "sad") {
    Value* is_less = builder.CreateICmp(data.is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, a, b);
    Value* distance = builder.CreateSelect(is_less, builder.CreateSub(b, a), builder.CreateSub(a, b));
    return builder.CreateAdd(distance, instruction.read(3, data.type));
  }
  if (name == "div") return divide(builder, data.is_signed ? BinaryOperator::SDiv : BinaryOperator::UDiv, a, b);
  if (name == "rem") return divide(builder, data.is_signed ? BinaryOperator::SRem : BinaryOperator::URem, a, b);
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
  const bool flushes = data.is_float() && instruction.take("ftz");
  const auto x = [&](size_t position) {
    Value* value = instruction.read(position, data.type);
    return flushes ? flushed(builder, value) : value;
  };
  Value* a = x(1);
  Value* holds = builder.CreateCmp(take_comparison(instruction, data), a, x(2));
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

// A zero counts as normal.
void classify(Instruction& instruction) {
  const int kind = instruction.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  const DataType data = instruction.take_type();
  if (kind < 0 || !data.type->isFloatingPointTy()) instruction.refuse();
  const std::array classes{fcFinite, fcInf, ~fcNan, fcNan, fcNormal | fcZero, fcSubnormal};
  instruction.write(instruction[0], instruction.builder.createIsFPClass(instruction.read(1, data.type), classes[kind]));
}

// Into the range of the narrower type, or of the one of the other signedness.
Value* clamped(IRBuilder<>& builder, Value* value, const DataType& from, const DataType& to) {
  const unsigned bits = std::min(from.width() - (from.is_signed ? 1 : 0), to.width() - (to.is_signed ? 1 : 0));
  const APInt highest = APInt::getLowBitsSet(from.width(), bits);
  if (from.is_signed)
    value = builder.CreateBinaryIntrinsic(Intrinsic::smax, value,
                                          builder.getInt(to.is_signed ? ~highest : APInt(from.width(), 0)));
  return builder.CreateBinaryIntrinsic(from.is_signed ? Intrinsic::smin : Intrinsic::umin, value,
                                       builder.getInt(highest));
}

void convert(Instruction& instruction) {
  IRBuilder<>& builder = instruction.builder;
  const DataType to = instruction.take_type();
  const DataType from = instruction.take_type();
  if (from.type->isVectorTy()) instruction.refuse();
  const Rounding rounding = take_rounding(instruction);
  const bool flushes = instruction.take("ftz");
  const auto flushed_if_single = [&](Value* x) {
    return flushes && x->getType()->isFloatTy() ? flushed(builder, x) : x;
  };
  const auto x = [&](size_t position) { return flushed_if_single(instruction.read(position, from.type)); };
  const auto real = [&](Value* source) {
    return flushed_if_single(round_to(builder, source, to.type->getScalarType(), rounding, from.is_signed));
  };
  Value* value = x(1);
  if (const int at = instruction.take_one_of({"rni", "rzi", "rmi", "rpi"}); at >= 0) {
    if (!from.is_float()) instruction.refuse();
    value = apply(builder, std::array{FloatOp::Rint, FloatOp::Trunc, FloatOp::Floor, FloatOp::Ceil}[at], {value});
  }
  if (!to.is_float() && from.is_float()) {
    instruction.take("sat");
    value = to_integer(builder, value, to.type, to.is_signed, Overflow::SaturatesAsPtx);
  } else if (!to.is_float()) {
    if (instruction.take("sat")) value = clamped(builder, value, from, to);
    value = builder.CreateIntCast(value, to.type, from.is_signed);
  } else if (to.type->isVectorTy()) {
    if (!from.is_float()) instruction.refuse();
    Value* high = builder.CreateVectorSplat(2, real(value));
    value = builder.CreateInsertElement(high, real(x(2)), uint64_t{0});
  } else {
    value = real(value);
  }
  if (to.is_float() && instruction.take("sat")) value = saturated(builder, value);
  instruction.write(instruction[0], value, to.is_signed);
}

}  // namespace

bool translate_arithmetic(Instruction& instruction) {
  constexpr std::array kNames{"add", "addc", "sub", "subc", "mul",      "mad",   "madc",  "fma",   "div",
                              "rem", "neg",  "abs", "min",  "max",      "rcp",   "sqrt",  "rsqrt", "ex2",
                              "lg2", "sin",  "cos", "tanh", "copysign", "mul24", "mad24", "sad"};
  if (instruction.name == "setp" || instruction.name == "set") {
    compare(instruction);
  } else if (instruction.name == "testp") {
    classify(instruction);
  } else if (instruction.name == "cvt") {
    convert(instruction);
  } else if (!is_contained(kNames, instruction.name)) {
    return false;
  } else if (const DataType data = instruction.take_type(); data.is_float()) {
    const bool flushes = instruction.take("ftz");
    Value* value = floating(instruction, data.type, flushes);
    if (flushes) value = flushed(instruction.builder, value);
    instruction.write(instruction[0], instruction.take("sat") ? saturated(instruction.builder, value) : value);
  } else {
    instruction.write(instruction[0], integer(instruction, data), data.is_signed);
  }
  return true;
}

}  // namespace gpubmc::frontend::ptx
