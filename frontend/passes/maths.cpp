// Floating-point functions, which C, CUDA, OpenCL and LLVM name almost alike. The types come from the call, so one
// entry serves every precision and vector length. The fast variants of the GPU languages are computed as the exact,
// and listed under the verdict.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include <cmath>
#include <numbers>

#include "frontend/passes/builtins.hpp"
#include "frontend/passes/numbers.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

struct Primitive {
  StringLiteral name;
  FloatOp op;
  unsigned operands = 1;
};

// clang-format off
constexpr std::array<Primitive, 50> kPrimitives{{
    {"fmod", FloatOp::Rem, 2},  {"fma", FloatOp::Fma, 3},    {"fmuladd", FloatOp::Fma, 3}, {"mad", FloatOp::Fma, 3},
    {"fmin", FloatOp::Min, 2},  {"minnum", FloatOp::Min, 2}, {"min", FloatOp::Min, 2},     {"sqrt", FloatOp::Sqrt},
    {"fmax", FloatOp::Max, 2},  {"maxnum", FloatOp::Max, 2}, {"max", FloatOp::Max, 2},     {"cbrt", FloatOp::Cbrt},
    {"floor", FloatOp::Floor},  {"ceil", FloatOp::Ceil},     {"trunc", FloatOp::Trunc},    {"round", FloatOp::Round},
    {"rint", FloatOp::Rint},    {"nearbyint", FloatOp::Rint}, {"roundeven", FloatOp::Rint}, {"exp", FloatOp::Exp},
    {"exp2", FloatOp::Exp2},    {"expm1", FloatOp::Expm1},   {"log", FloatOp::Log},        {"log2", FloatOp::Log2},
    {"log10", FloatOp::Log10},  {"log1p", FloatOp::Log1p},   {"pow", FloatOp::Pow, 2},     {"rsqrt", FloatOp::Rsqrt},
    {"hypot", FloatOp::Hypot, 2}, {"sin", FloatOp::Sin},     {"cos", FloatOp::Cos},        {"tan", FloatOp::Tan},
    {"asin", FloatOp::Asin},    {"acos", FloatOp::Acos},     {"atan", FloatOp::Atan},      {"atan2", FloatOp::Atan2, 2},
    {"sinh", FloatOp::Sinh},    {"cosh", FloatOp::Cosh},     {"tanh", FloatOp::Tanh},      {"asinh", FloatOp::Asinh},
    {"acosh", FloatOp::Acosh},  {"atanh", FloatOp::Atanh},   {"erf", FloatOp::Erf},        {"erfc", FloatOp::Erfc},
    {"tgamma", FloatOp::Tgamma}, {"lgamma", FloatOp::Lgamma}, {"remainder", FloatOp::Remainder, 2},
    {"sinpi", FloatOp::SinPi},  {"cospi", FloatOp::CosPi},   {"tanpi", FloatOp::TanPi},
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
    if (name == "frexp" && builtin_.type()->isStructTy()) {
      const auto [fraction, exponent] = fraction_and_exponent(x_[0]);
      Value* pair = builder_.CreateInsertValue(Constant::getNullValue(builtin_.type()), fraction, 0);
      return builder_.CreateInsertValue(
          pair, builder_.CreateSExtOrTrunc(exponent, builtin_.type()->getStructElementType(1)), 1);
    }
    if (x_.size() == 1) return builtin_.type() == type_ ? unary(name) : integral(name);
    if (x_.size() == 2) return binary(name);
    return x_.size() == 3 ? ternary(name) : nullptr;
  }

 private:
  Value* constant(double value) const { return ConstantFP::get(type_, value); }

  Value* apply(FloatOp op, ArrayRef<Value*> operands) { return frontend::apply(builder_, op, operands); }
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
  std::pair<Value*, Value*> fraction_and_exponent(Value* value) {
    const auto [fraction, exponent] = decompose(value);
    Value* has_parts = is_ordinary(value);
    return {builder_.CreateSelect(has_parts, fraction, value),
            builder_.CreateSelect(has_parts, exponent, Constant::getNullValue(exponent->getType()))};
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
      const auto [fraction, exponent] = fraction_and_exponent(x);
      return give(exponent, fraction);
    }
    if (name != "modf" && name != "fract") return nullptr;
    Value* whole = apply(name == "modf" ? FloatOp::Trunc : FloatOp::Floor, {x});
    Value* rest = builder_.CreateSelect(builder_.CreateFCmpOEQ(x, whole), constant(0), builder_.CreateFSub(x, whole));
    if (name == "modf") return give(whole, with_sign(rest, x));
    rest = builder_.CreateSelect(is_ordinary(x), rest, with_sign(rest, x));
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

  // It has a NaN wherever exp2(y * log2(x)) has one.
  Value* power_by_logarithm(Value* x, Value* y) {
    Value* exponent = apply(FloatOp::Mul, {y, apply(FloatOp::Log2, {x})});
    return builder_.CreateSelect(builder_.CreateFCmpUNO(exponent, exponent), exponent,
                                 apply(FloatOp::Pow, {magnitude(x), y}));
  }

  Value* unary(StringRef name) {
    Value* x = x_[0];
    if (name == "fabs" || name == "abs") return magnitude(x);
    if (name == "recip") return builder_.CreateFDiv(constant(1), x);
    if (name == "rcbrt") return builder_.CreateFDiv(constant(1), apply(FloatOp::Cbrt, {x}));
    if (name == "exp10") return apply(FloatOp::Pow, {constant(10), x});
    if (name == "saturate") return clamp(x, constant(0), constant(1));
    if (name == "degrees") return builder_.CreateFMul(x, constant(180 / std::numbers::pi));
    if (name == "radians") return builder_.CreateFMul(x, constant(std::numbers::pi / 180));
    if (name == "logb") {
      Value* extreme = builder_.CreateSelect(builder_.CreateFCmpOEQ(x, constant(0)),
                                             ConstantFP::getInfinity(type_, /*Negative=*/true), magnitude(x));
      return builder_.CreateSelect(is_ordinary(x), builder_.CreateSIToFP(exponent_of(x), type_), extreme);
    }
    if (name == "asinpi") return builder_.CreateFDiv(apply(FloatOp::Asin, {x}), constant(std::numbers::pi));
    if (name == "acospi") return builder_.CreateFDiv(apply(FloatOp::Acos, {x}), constant(std::numbers::pi));
    if (name == "atanpi") return builder_.CreateFDiv(apply(FloatOp::Atan, {x}), constant(std::numbers::pi));
    if (name != "sign") return nullptr;
    Value* zero = builder_.CreateSelect(builder_.CreateFCmpUNO(x, x), constant(0), x);
    return builder_.CreateSelect(builder_.CreateFCmpONE(x, constant(0)), with_sign(constant(1), x), zero);
  }

  Value* integral(StringRef name) {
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
      // FP_ILOGBNAN is the largest integer in OpenCL, and the least in CUDA and on the host.
      const bool is_opencl = Triple(builtin_.call.getModule()->getTargetTriple()).isSPIR();
      Value* is_largest = builder_.CreateFCmp(is_opencl ? CmpInst::FCMP_UEQ : CmpInst::FCMP_OEQ, magnitude(x),
                                              ConstantFP::getInfinity(type_));
      Value* extreme = builder_.CreateSelect(is_largest, ConstantInt::get(result, INT32_MAX),
                                             ConstantInt::getSigned(result, INT32_MIN));
      return builder_.CreateSelect(is_ordinary(x), exponent_of(x), extreme);
    }
    if (name == "signbit") return truth(builder_.CreateIsNeg(bits(x)));
    const auto rounded = [&](FloatOp op) {
      return to_integer(builder_, apply(op, {x}), result, /*is_signed=*/true, Overflow::Unspecified);
    };
    if (name == "lrint" || name == "llrint") return rounded(FloatOp::Rint);
    if (name == "lround" || name == "llround") return rounded(FloatOp::Round);
    return nullptr;
  }

  Value* binary(StringRef name) {
    if (name == "copysign") return with_sign(x_[0], x_[1]);
    if (name == "divide" || name == "fdivide") return builder_.CreateFDiv(x_[0], x_[1]);
    if (name == "step") return builder_.CreateSelect(builder_.CreateFCmpOLT(x_[1], x_[0]), constant(0), constant(1));
    if (name == "nextafter") return next_after(x_[0], x_[1]);
    if (name == "powr") return power_by_logarithm(x_[0], x_[1]);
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
    if (name == "clamp")
      return unspecified_if(builder_, builder_.CreateFCmpOGT(x_[1], x_[2]), clamp(x_[0], x_[1], x_[2]), name, x_);
    if (name == "smoothstep") {
      Value* way = builder_.CreateFDiv(builder_.CreateFSub(x_[2], x_[0]), builder_.CreateFSub(x_[1], x_[0]));
      Value* t = clamp(way, constant(0), constant(1));
      Value* curve =
          builder_.CreateFMul(builder_.CreateFMul(t, t), builder_.CreateFSub(constant(3), builder_.CreateFAdd(t, t)));
      Value* is_undefined =
          builder_.CreateOr(builder_.CreateFCmpUGE(x_[0], x_[1]), builder_.CreateFCmpUNO(x_[2], x_[2]));
      return unspecified_if(builder_, is_undefined, curve, name, x_);
    }
    if (name != "mix") return nullptr;
    return builder_.CreateFAdd(x_[0], builder_.CreateFMul(builder_.CreateFSub(x_[1], x_[0]), x_[2]));
  }

  // The second operand is an integer.
  Value* mixed(StringRef name) {
    if (x_.size() != 2 || !x_[1]->getType()->isIntOrIntVectorTy()) return nullptr;
    // A narrower format would round the integer, and with it whether that is odd.
    Type* wide = type_->getWithNewType(builder_.getDoubleTy());
    const auto exponent = [&] { return builder_.CreateSIToFP(x_[1], wide); };
    const auto in_double = [&](FloatOp op, Value* x, Value* y) {
      return builder_.CreateFPCast(apply(op, {builder_.CreateFPCast(x, wide), y}), type_);
    };
    if (name == "pown" || name == "powi" || name == "pow") return in_double(FloatOp::Pow, x_[0], exponent());
    if (name == "ldexp" || name == "scalbn" || name == "scalbln") return in_double(FloatOp::Ldexp, x_[0], exponent());
    if (name != "rootn") return nullptr;
    Value* root = in_double(FloatOp::Pow, magnitude(x_[0]), builder_.CreateFDiv(ConstantFP::get(wide, 1), exponent()));
    Value* is_odd = builder_.CreateIsNotNull(builder_.CreateAnd(x_[1], 1));
    Value* has_none = builder_.CreateOr(builder_.CreateFCmpOLT(x_[0], constant(0)), builder_.CreateIsNull(x_[1]));
    return builder_.CreateSelect(is_odd, with_sign(root, x_[0]),
                                 builder_.CreateSelect(has_none, ConstantFP::getNaN(type_), root));
  }

  Builtin& builtin_;
  IRBuilder<>& builder_;
  SmallVector<Value*, 3> x_;
  Type* type_;
};

bool is_fast_form(StringRef name) {
  constexpr std::array kNames{"mad",    "__expf", "__exp10f", "__logf",  "__log2f", "__log10f",
                              "__sinf", "__cosf", "__tanf",   "__tanhf", "__powr",  "__divide"};
  return name.starts_with("native_") || name.starts_with("half_") || is_contained(kNames, name);
}

// CUDA's __fadd_rn and its kin.
Value* expand_rounded(Builtin& builtin) {
  const auto [name, suffix] = builtin.name.rsplit('_');
  const auto rounding = StringSwitch<std::optional<Rounding>>(suffix)
                            .Case("rn", Rounding::NearestEven)
                            .Case("rz", Rounding::TowardsZero)
                            .Case("ru", Rounding::Up)
                            .Case("rd", Rounding::Down)
                            .Default(std::nullopt);
  const auto op = StringSwitch<std::optional<FloatOp>>(name)
                      .Cases("__fadd", "__dadd", FloatOp::Add)
                      .Cases("__fsub", "__dsub", FloatOp::Sub)
                      .Cases("__fmul", "__dmul", FloatOp::Mul)
                      .Cases("__fdiv", "__ddiv", "__frcp", "__drcp", FloatOp::Div)
                      .Cases("__fsqrt", "__dsqrt", FloatOp::Sqrt)
                      .Cases("__fmaf", "__fma", FloatOp::Fma)
                      .Case("__frsqrt", FloatOp::Rsqrt)
                      .Default(std::nullopt);
  SmallVector<Value*> operands(builtin.call.args());
  if (!rounding || !op || any_of(operands, [&](const Value* x) { return x->getType() != builtin.type(); }))
    return nullptr;
  if (name.ends_with("rcp")) operands.insert(operands.begin(), ConstantFP::get(builtin.type(), 1));
  return apply(builtin.builder, *op, operands, *rounding);
}

// The conversions that headers/gpubmc/cuda_maths.h declares.
Value* expand_conversion(Builtin& builtin) {
  const auto number = [&](unsigned position) { return cast<ConstantInt>(builtin[position])->getZExtValue(); };
  if (builtin.name == "__gpubmc_round")
    return round_to(builtin.builder, builtin[0], builtin.type(), static_cast<Rounding>(number(2)), number(1) != 0);
  if (builtin.name != "__gpubmc_saturate") return nullptr;
  return to_integer(builtin.builder, builtin[0], builtin.type(), number(1) != 0, Overflow::SaturatesAsPtx);
}

}  // namespace

Expansion expand_maths(Builtin& builtin) {
  if (Value* value = expand_conversion(builtin)) return value;
  if (builtin.count() == 0 || !builtin[0]->getType()->isFPOrFPVectorTy()) return std::nullopt;
  if (Value* value = expand_rounded(builtin)) return value;
  StringRef name = builtin.name;
  const bool is_fast = is_fast_form(name);
  for (const char* prefix : {"__", "native_", "half_"}) name.consume_front(prefix);
  Maths maths(builtin);
  Value* value = maths.expand(name);
  if (value == nullptr && (name.consume_back("f") || name.consume_back("l"))) value = maths.expand(name);
  if (value == nullptr) return std::nullopt;
  if (is_fast) note_fast_form(builtin.builder);
  return value;
}

}  // namespace gpubmc::frontend
