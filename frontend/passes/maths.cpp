// Floating-point functions, which C, CUDA, OpenCL and LLVM name almost alike. The types come from the call, so one
// entry serves every precision and vector length. The fast variants of the GPU languages are computed as the exact.
#include <llvm/ADT/StringSwitch.h>

#include <cmath>
#include <numbers>

#include "core/ir/floating.hpp"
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
    for (unsigned i = 0; i < builtin.count(); ++i) {
      x_.push_back(builtin[i]->getType()->isPointerTy() ? builtin[i] : builtin.spread(i));
    }
    type_ = x_[0]->getType();
  }

  // Null if there is no such function.
  Value* expand(StringRef name) {
    if (x_.size() == 2 && builtin_[1]->getType()->isPointerTy()) return with_second_result(name);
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

  Value* is_finite(Value* value) { return builder_.CreateFCmpOLT(magnitude(value), ConstantFP::getInfinity(type_)); }
  Value* is_ordinary(Value* value) {
    return builder_.CreateAnd(is_finite(value), builder_.CreateFCmpONE(value, constant(0)));
  }
  const fltSemantics& semantics() const { return type_->getScalarType()->getFltSemantics(); }
  unsigned fraction_width() const { return APFloat::semanticsPrecision(semantics()) - 1; }

  // Of a finite number other than zero: its fraction, from 0.5 up to 1, and the power of two that scales that.
  std::pair<Value*, Value*> decompose(Value* value) {
    const unsigned width = fraction_width();
    Value* is_tiny =
        builder_.CreateFCmpOLT(magnitude(value), ConstantFP::get(type_, APFloat::getSmallestNormalized(semantics())));
    value = builder_.CreateSelect(is_tiny, builder_.CreateFMul(value, constant(std::ldexp(1, static_cast<int>(width)))),
                                  value);
    Value* half = bits(constant(0.5));
    Value* field = builder_.CreateAnd(bits(value), bits(ConstantFP::getInfinity(type_)));
    Value* fraction = builder_.CreateBitCast(builder_.CreateOr(builder_.CreateXor(bits(value), field), half), type_);
    Value* exponent = builder_.CreateAShr(builder_.CreateSub(field, half), width);
    exponent = builder_.CreateSelect(
        is_tiny, builder_.CreateSub(exponent, ConstantInt::get(exponent->getType(), width)), exponent);
    return {fraction, builder_.CreateSExtOrTrunc(exponent, type_->getWithNewType(builder_.getInt32Ty()))};
  }
  Value* exponent_of(Value* value) {
    Value* exponent = decompose(value).second;
    return builder_.CreateSub(exponent, ConstantInt::get(exponent->getType(), 1));
  }

  // The second operand points to another result.
  Value* with_second_result(StringRef name) {
    Value* x = x_[0];
    const auto give = [&](Value* second, Value* first) {
      store_to(builder_, second, x_[1], Align(second->getType()->getScalarSizeInBits() / 8));
      return first;
    };
    if (name == "sincos") return give(apply(FloatOp::Cos, {x}), apply(FloatOp::Sin, {x}));
    if (name == "frexp") {
      const auto [fraction, exponent] = decompose(x);
      Value* has_parts = is_ordinary(x);
      return give(builder_.CreateSelect(has_parts, exponent, Constant::getNullValue(exponent->getType())),
                  builder_.CreateSelect(has_parts, fraction, x));
    }
    if (name != "modf" && name != "fract") return nullptr;
    Value* whole = apply(name == "modf" ? FloatOp::Trunc : FloatOp::Floor, {x});
    Value* rest = builder_.CreateSelect(builder_.CreateFCmpOEQ(x, whole), constant(0), builder_.CreateFSub(x, whole));
    if (name == "modf") return give(whole, with_sign(rest, x));
    return give(whole,
                builder_.CreateSelect(builder_.CreateFCmpOEQ(rest, constant(1)), next_after(rest, constant(0)), rest));
  }

  Value* next_after(Value* from, Value* towards) {
    Value* one = ConstantInt::get(bits(from)->getType(), 1);
    Value* grows = builder_.CreateXor(builder_.CreateFCmpOLT(from, towards), builder_.CreateFCmpOLT(from, constant(0)));
    Value* next = builder_.CreateBitCast(
        builder_.CreateAdd(bits(from), builder_.CreateSelect(grows, one, builder_.CreateNeg(one))), type_);
    next = builder_.CreateSelect(builder_.CreateFCmpOEQ(from, constant(0)),
                                 with_sign(builder_.CreateBitCast(one, type_), towards), next);
    next = builder_.CreateSelect(builder_.CreateFCmpOEQ(from, towards), towards, next);
    return builder_.CreateSelect(builder_.CreateFCmpUNO(from, towards), ConstantFP::getNaN(type_), next);
  }

  // By way of twice the divisor, which tells whether the quotient is even.
  Value* remainder(Value* x, Value* y) {
    y = magnitude(y);
    Value* half = builder_.CreateFMul(y, constant(0.5));
    Value* rest = apply(FloatOp::Rem, {magnitude(x), builder_.CreateFAdd(y, y)});
    Value* less = builder_.CreateFSub(rest, y);
    less = builder_.CreateSelect(builder_.CreateFCmpOGE(less, half), builder_.CreateFSub(less, y), less);
    rest = builder_.CreateSelect(builder_.CreateFCmpOGT(rest, half), less, rest);
    return builder_.CreateFMul(rest, with_sign(constant(1), x));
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
    if (name == "logb") {
      return builder_.CreateSelect(is_ordinary(x), builder_.CreateSIToFP(exponent_of(x), type_),
                                   apply(FloatOp::Log2, {magnitude(x)}));
    }
    for (const Primitive& primitive : kPrimitives) {
      if (primitive.op < FloatOp::Sin || primitive.op > FloatOp::Atan || name != (primitive.name + "pi").str())
        continue;
      if (primitive.op >= FloatOp::Asin)
        return builder_.CreateFDiv(apply(primitive.op, {x}), constant(std::numbers::pi));
      return apply(primitive.op, {builder_.CreateFMul(x, constant(std::numbers::pi))});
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
    if (name == "isfinite") return truth(is_finite(x));
    if (name == "isnormal") {
      Value* least = ConstantFP::get(type_, APFloat::getSmallestNormalized(semantics()));
      return truth(builder_.CreateAnd(is_finite(x), builder_.CreateFCmpOGE(magnitude(x), least)));
    }
    if (name == "ilogb") {
      Value* extreme =
          builder_.CreateSelect(builder_.CreateFCmpOEQ(magnitude(x), ConstantFP::getInfinity(type_)),
                                ConstantInt::get(result, INT32_MAX), ConstantInt::getSigned(result, INT32_MIN));
      return builder_.CreateSelect(is_ordinary(x), exponent_of(x), extreme);
    }
    if (name == "signbit") return truth(builder_.CreateIsNeg(bits(x)));
    if (name == "lrint" || name == "llrint") return builder_.CreateFPToSI(apply(FloatOp::Rint, {x}), result);
    if (name == "lround" || name == "llround") return builder_.CreateFPToSI(apply(FloatOp::Round, {x}), result);
    return nullptr;
  }

  Value* binary(StringRef name) {
    if (name == "copysign") return with_sign(x_[0], x_[1]);
    if (name == "divide" || name == "fdivide") return builder_.CreateFDiv(x_[0], x_[1]);
    if (name == "step") return builder_.CreateSelect(builder_.CreateFCmpOLT(x_[1], x_[0]), constant(0), constant(1));
    if (name == "nextafter") return next_after(x_[0], x_[1]);
    if (name == "remainder") return remainder(x_[0], x_[1]);
    if (name == "atan2pi") return builder_.CreateFDiv(apply(FloatOp::Atan2, x_), constant(std::numbers::pi));
    if (name == "maxmag" || name == "minmag") {
      const bool is_max = name == "maxmag";
      const auto beats = [&](Value* a, Value* b) {
        return builder_.CreateFCmp(is_max ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT, magnitude(a), magnitude(b));
      };
      Value* otherwise =
          builder_.CreateSelect(beats(x_[1], x_[0]), x_[1], apply(is_max ? FloatOp::Max : FloatOp::Min, x_));
      return builder_.CreateSelect(beats(x_[0], x_[1]), x_[0], otherwise);
    }
    if (name != "fdim") return nullptr;
    return builder_.CreateSelect(builder_.CreateFCmpOLE(x_[0], x_[1]), constant(0), builder_.CreateFSub(x_[0], x_[1]));
  }

  Value* ternary(StringRef name) {
    if (name == "clamp") return clamp(x_[0], x_[1], x_[2]);
    if (name == "smoothstep") {
      Value* way = builder_.CreateFDiv(builder_.CreateFSub(x_[2], x_[0]), builder_.CreateFSub(x_[1], x_[0]));
      Value* t = clamp(way, constant(0), constant(1));
      return builder_.CreateFMul(builder_.CreateFMul(t, t),
                                 builder_.CreateFSub(constant(3), builder_.CreateFAdd(t, t)));
    }
    if (name != "mix") return nullptr;
    return builder_.CreateFAdd(x_[0], builder_.CreateFMul(builder_.CreateFSub(x_[1], x_[0]), x_[2]));
  }

  // The second operand is an integer.
  Value* mixed(StringRef name) {
    if (x_.size() != 2 || !x_[1]->getType()->isIntOrIntVectorTy()) return nullptr;
    const auto exponent = [&] { return builder_.CreateSIToFP(x_[1], type_); };
    if (name == "pown" || name == "powi" || name == "pow") return apply(FloatOp::Pow, {x_[0], exponent()});
    if (name == "rootn") {
      Value* root = apply(FloatOp::Pow, {magnitude(x_[0]), builder_.CreateFDiv(constant(1), exponent())});
      Value* is_odd = builder_.CreateIsNotNull(builder_.CreateAnd(x_[1], 1));
      Value* even = builder_.CreateSelect(builder_.CreateFCmpOLT(x_[0], constant(0)), ConstantFP::getNaN(type_), root);
      return builder_.CreateSelect(is_odd, with_sign(root, x_[0]), even);
    }
    if (name != "ldexp" && name != "scalbn" && name != "scalbln") return nullptr;
    // In two steps, since the power alone may be out of range where the product is not.
    Value* first = apply(FloatOp::Trunc, {builder_.CreateFMul(exponent(), constant(0.5))});
    Value* scaled = builder_.CreateFMul(x_[0], apply(FloatOp::Exp2, {first}));
    return builder_.CreateFMul(scaled, apply(FloatOp::Exp2, {builder_.CreateFSub(exponent(), first)}));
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
  if (value == nullptr && (name.consume_back("f") || name.consume_back("l"))) value = maths.expand(name);
  return value != nullptr ? Expansion(value) : std::nullopt;
}

}  // namespace gpubmc::frontend
