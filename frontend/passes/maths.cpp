// Floating-point functions, which C, CUDA, OpenCL and LLVM name almost alike. The types come from the call, so one
// entry serves every precision and vector length. The fast variants of the GPU languages are computed as the exact.
#include <llvm/ADT/StringSwitch.h>

#include <numbers>

#include "core/floating.hpp"
#include "frontend/passes/builtins.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

struct Primitive {
  StringLiteral name;
  FloatOp op;
  unsigned operands = 1;
};

// clang-format off
constexpr std::array<Primitive, 46> kPrimitives{{
    {"fmod", FloatOp::Rem, 2},  {"fma", FloatOp::Fma, 3},    {"fmuladd", FloatOp::Fma, 3}, {"mad", FloatOp::Fma, 3},
    {"fmin", FloatOp::Min, 2},  {"minnum", FloatOp::Min, 2}, {"min", FloatOp::Min, 2},     {"sqrt", FloatOp::Sqrt},
    {"fmax", FloatOp::Max, 2},  {"maxnum", FloatOp::Max, 2}, {"max", FloatOp::Max, 2},     {"cbrt", FloatOp::Cbrt},
    {"floor", FloatOp::Floor},  {"ceil", FloatOp::Ceil},     {"trunc", FloatOp::Trunc},    {"round", FloatOp::Round},
    {"rint", FloatOp::Rint},    {"nearbyint", FloatOp::Rint}, {"roundeven", FloatOp::Rint}, {"exp", FloatOp::Exp},
    {"exp2", FloatOp::Exp2},    {"expm1", FloatOp::Expm1},   {"log", FloatOp::Log},        {"log2", FloatOp::Log2},
    {"log10", FloatOp::Log10},  {"log1p", FloatOp::Log1p},   {"pow", FloatOp::Pow, 2},     {"powr", FloatOp::Pow, 2},
    {"hypot", FloatOp::Hypot, 2}, {"sin", FloatOp::Sin},     {"cos", FloatOp::Cos},        {"tan", FloatOp::Tan},
    {"asin", FloatOp::Asin},    {"acos", FloatOp::Acos},     {"atan", FloatOp::Atan},      {"atan2", FloatOp::Atan2, 2},
    {"sinh", FloatOp::Sinh},    {"cosh", FloatOp::Cosh},     {"tanh", FloatOp::Tanh},      {"asinh", FloatOp::Asinh},
    {"acosh", FloatOp::Acosh},  {"atanh", FloatOp::Atanh},   {"erf", FloatOp::Erf},        {"erfc", FloatOp::Erfc},
    {"tgamma", FloatOp::Tgamma}, {"lgamma", FloatOp::Lgamma},
}};
// clang-format on

class Maths {
 public:
  explicit Maths(Builtin& builtin) : builtin_(builtin), builder_(builtin.builder) {
    for (unsigned i = 0; i < builtin.count(); ++i) x_.push_back(builtin.spread(i));
    type_ = x_[0]->getType();
  }

  // Null if there is no such function.
  Value* expand(StringRef name) {
    if (!all_of(x_, [&](const Value* operand) { return operand->getType() == type_; })) return mixed(name);
    for (const Primitive& primitive : kPrimitives) {
      if (primitive.name == name && primitive.operands == x_.size()) return apply(primitive.op, x_);
    }
    if (x_.size() == 1) return builtin_.type() == type_ ? unary(name) : to_integer(name);
    if (x_.size() == 2) return binary(name);
    return x_.size() == 3 ? ternary(name) : nullptr;
  }

 private:
  Value* constant(double value) const { return ConstantFP::get(type_, value); }

  Value* apply(FloatOp op, ArrayRef<Value*> operands) {
    SmallVector<Value*> arguments{builder_.getInt32(static_cast<unsigned>(op))};
    append_range(arguments, operands);
    return call_marker(builder_, Marker::Float, type_, arguments);
  }
  Value* clamp(Value* value, Value* low, Value* high) {
    return apply(FloatOp::Min, {apply(FloatOp::Max, {value, low}), high});
  }
  Value* bits(Value* value) {
    return builder_.CreateBitCast(value, type_->getWithNewType(builder_.getIntNTy(type_->getScalarSizeInBits())));
  }
  Value* magnitude(Value* value) {
    const APInt mask = APInt::getSignedMaxValue(type_->getScalarSizeInBits());
    return builder_.CreateBitCast(builder_.CreateAnd(bits(value), mask), type_);
  }
  Value* with_sign(Value* value, Value* sign) {
    Value* bit = builder_.CreateAnd(bits(sign), APInt::getSignMask(type_->getScalarSizeInBits()));
    return builder_.CreateBitCast(builder_.CreateOr(bits(magnitude(value)), bit), type_);
  }

  Value* unary(StringRef name) {
    Value* x = x_[0];
    if (name == "fabs" || name == "abs") return magnitude(x);
    if (name == "recip") return builder_.CreateFDiv(constant(1), x);
    if (name == "rsqrt") return builder_.CreateFDiv(constant(1), apply(FloatOp::Sqrt, {x}));
    if (name == "rcbrt") return builder_.CreateFDiv(constant(1), apply(FloatOp::Cbrt, {x}));
    if (name == "exp10") return apply(FloatOp::Pow, {constant(10), x});
    if (name == "saturate") return clamp(x, constant(0), constant(1));
    if (name == "degrees") return builder_.CreateFMul(x, constant(180 / std::numbers::pi));
    if (name == "radians") return builder_.CreateFMul(x, constant(std::numbers::pi / 180));
    if (name == "sinpi" || name == "cospi") {
      return apply(name == "sinpi" ? FloatOp::Sin : FloatOp::Cos, {builder_.CreateFMul(x, constant(std::numbers::pi))});
    }
    if (name != "sign") return nullptr;
    Value* zero = builder_.CreateSelect(builder_.CreateFCmpUNO(x, x), constant(0), x);
    return builder_.CreateSelect(builder_.CreateFCmpONE(x, constant(0)), with_sign(constant(1), x), zero);
  }

  Value* to_integer(StringRef name) {
    Value* x = x_[0];
    Type* result = builtin_.type();
    if (!result->isIntOrIntVectorTy()) return nullptr;
    // In OpenCL, truth in a lane is all ones.
    const auto truth = [&](Value* holds) { return builder_.CreateIntCast(holds, result, result->isVectorTy()); };
    if (name == "isnan") return truth(builder_.CreateFCmpUNO(x, x));
    if (name == "isinf") return truth(builder_.CreateFCmpOEQ(magnitude(x), ConstantFP::getInfinity(type_)));
    if (name == "isfinite") return truth(builder_.CreateFCmpOLT(magnitude(x), ConstantFP::getInfinity(type_)));
    if (name == "signbit") return truth(builder_.CreateIsNeg(bits(x)));
    if (name == "lrint" || name == "llrint") return builder_.CreateFPToSI(apply(FloatOp::Rint, {x}), result);
    if (name == "lround" || name == "llround") return builder_.CreateFPToSI(apply(FloatOp::Round, {x}), result);
    return nullptr;
  }

  Value* binary(StringRef name) {
    if (name == "copysign") return with_sign(x_[0], x_[1]);
    if (name == "divide" || name == "fdivide") return builder_.CreateFDiv(x_[0], x_[1]);
    if (name == "step") return builder_.CreateSelect(builder_.CreateFCmpOLT(x_[1], x_[0]), constant(0), constant(1));
    if (name != "fdim") return nullptr;
    return builder_.CreateSelect(builder_.CreateFCmpOLE(x_[0], x_[1]), constant(0), builder_.CreateFSub(x_[0], x_[1]));
  }

  Value* ternary(StringRef name) {
    if (name == "clamp") return clamp(x_[0], x_[1], x_[2]);
    if (name != "mix") return nullptr;
    return builder_.CreateFAdd(x_[0], builder_.CreateFMul(builder_.CreateFSub(x_[1], x_[0]), x_[2]));
  }

  // The second operand is an integer.
  Value* mixed(StringRef name) {
    if (x_.size() != 2 || !x_[1]->getType()->isIntOrIntVectorTy()) return nullptr;
    const auto exponent = [&] { return builder_.CreateSIToFP(x_[1], type_); };
    if (name == "pown" || name == "powi" || name == "pow") return apply(FloatOp::Pow, {x_[0], exponent()});
    if (name == "ldexp" || name == "scalbn") return builder_.CreateFMul(x_[0], apply(FloatOp::Exp2, {exponent()}));
    return nullptr;
  }

  Builtin& builtin_;
  IRBuilder<>& builder_;
  SmallVector<Value*, 3> x_;
  Type* type_;
};

}  // namespace

Expansion expand_maths(Builtin& builtin) {
  if (builtin.count() == 0 || !builtin[0]->getType()->isFPOrFPVectorTy()) return std::nullopt;
  StringRef name = builtin.name;
  for (const char* fast : {"__", "native_", "half_"}) name.consume_front(fast);
  Maths maths(builtin);
  Value* value = maths.expand(name);
  if (value == nullptr && name.consume_back("f")) value = maths.expand(name);
  return value != nullptr ? Expansion(value) : std::nullopt;
}

}  // namespace gpubmc::frontend
