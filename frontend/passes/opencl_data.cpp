// OpenCL's integer, relational and geometric functions, its conversions, and vload and vstore.
#include <llvm/ADT/StringSwitch.h>

#include "frontend/passes/builtins.hpp"
#include "frontend/passes/numbers.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

Value* reduce(IRBuilder<>& builder, Instruction::BinaryOps op, Value* value) {
  auto* vector = dyn_cast<FixedVectorType>(value->getType());
  if (vector == nullptr) return value;
  Value* total = builder.CreateExtractElement(value, uint64_t{0});
  for (unsigned lane = 1; lane < vector->getNumElements(); ++lane) {
    total = builder.CreateBinOp(op, total, builder.CreateExtractElement(value, lane));
  }
  return total;
}

Value* saturate(IRBuilder<>& builder, Value* value, bool from_signed, unsigned width, bool to_signed) {
  Type* type = value->getType();
  const unsigned from = type->getScalarSizeInBits();
  if (from_signed && (!to_signed || width < from)) {
    const APInt low = to_signed ? APInt::getSignedMinValue(width).sext(from) : APInt(from, 0);
    value = builder.CreateBinaryIntrinsic(Intrinsic::smax, value, ConstantInt::get(type, low));
  }
  const unsigned magnitude = width - (to_signed ? 1 : 0);
  if (magnitude >= from - (from_signed ? 1 : 0)) return value;
  Value* high = ConstantInt::get(type, APInt::getLowBitsSet(from, magnitude));
  return builder.CreateBinaryIntrinsic(from_signed ? Intrinsic::smin : Intrinsic::umin, value, high);
}

Expansion expand_integer(Builtin& builtin) {
  IRBuilder<>& builder = builtin.builder;
  const StringRef name = builtin.name;
  const bool is_signed = !builtin.is_unsigned();
  Type* type = builtin.type();
  const unsigned width = type->getScalarSizeInBits();
  const auto x = [&](unsigned position) { return builtin.spread(position); };
  const auto either = [&](Intrinsic::ID with_sign, Intrinsic::ID without, Value* a, Value* b) {
    return builder.CreateBinaryIntrinsic(is_signed ? with_sign : without, a, b);
  };
  const auto min = [&](Value* a, Value* b) { return either(Intrinsic::smin, Intrinsic::umin, a, b); };
  const auto max = [&](Value* a, Value* b) { return either(Intrinsic::smax, Intrinsic::umax, a, b); };
  const auto wide = [&](unsigned position) {
    return builder.CreateIntCast(x(position), type->getWithNewBitWidth(2 * width), is_signed);
  };
  const auto shifted = [&](Value* value, unsigned by) {
    return builder.CreateTrunc(builder.CreateLShr(value, by), type);
  };

  if (name == "min") return min(x(0), x(1));
  if (name == "max") return max(x(0), x(1));
  if (name == "clamp") {
    Value* is_empty = builder.CreateICmp(is_signed ? CmpInst::ICMP_SGT : CmpInst::ICMP_UGT, x(1), x(2));
    return unspecified_if(builder, is_empty, min(max(x(0), x(1)), x(2)), name, {x(0), x(1), x(2)});
  }
  if (name == "abs") return is_signed ? builder.CreateBinaryIntrinsic(Intrinsic::abs, x(0), builder.getFalse()) : x(0);
  if (name == "abs_diff") return builder.CreateSub(max(x(0), x(1)), min(x(0), x(1)));
  if (name == "add_sat") return either(Intrinsic::sadd_sat, Intrinsic::uadd_sat, x(0), x(1));
  if (name == "sub_sat") return either(Intrinsic::ssub_sat, Intrinsic::usub_sat, x(0), x(1));
  if (name == "hadd") return shifted(builder.CreateAdd(wide(0), wide(1)), 1);
  if (name == "rhadd") return shifted(builder.CreateSub(wide(0), builder.CreateNot(wide(1))), 1);
  if (name == "mul24" || name == "mad24") {
    constexpr uint64_t kValues = 1 << 24;
    const auto is_too_wide = [&](unsigned position) {
      return builder.CreateICmpUGE(builder.CreateAdd(x(position), ConstantInt::get(type, is_signed ? kValues / 2 : 0)),
                                   ConstantInt::get(type, kValues));
    };
    Value* product = unspecified_if(builder, builder.CreateOr(is_too_wide(0), is_too_wide(1)),
                                    builder.CreateMul(x(0), x(1)), "mul24", {x(0), x(1)});
    return name == "mul24" ? product : builder.CreateAdd(product, x(2));
  }
  if (name == "mul_hi") return shifted(builder.CreateMul(wide(0), wide(1)), width);
  if (name == "mad_hi") return builder.CreateAdd(shifted(builder.CreateMul(wide(0), wide(1)), width), x(2));
  if (name == "mad_sat") {
    Value* total = builder.CreateAdd(builder.CreateMul(wide(0), wide(1)), wide(2));
    return builder.CreateTrunc(saturate(builder, total, is_signed, width, is_signed), type);
  }
  if (name == "popcount") return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, x(0));
  if (name == "clz") return builder.CreateBinaryIntrinsic(Intrinsic::ctlz, x(0), builder.getFalse());
  if (name == "ctz") return builder.CreateBinaryIntrinsic(Intrinsic::cttz, x(0), builder.getFalse());
  if (name == "rotate") return builder.CreateIntrinsic(Intrinsic::fshl, {type}, {x(0), x(0), x(1)});
  if (name == "upsample") {
    return builder.CreateOr(builder.CreateShl(builder.CreateZExt(x(0), type), width / 2),
                            builder.CreateZExt(x(1), type));
  }
  if (name == "any") return reduce(builder, Instruction::Or, builder.CreateIsNeg(builtin[0]));
  if (name == "all") return reduce(builder, Instruction::And, builder.CreateIsNeg(builtin[0]));
  return std::nullopt;
}

// No square is formed, since the result must not overflow or underflow with it.
Value* length(IRBuilder<>& builder, Value* value) {
  Value* total = ConstantFP::getZero(builder.getDoubleTy());
  auto* vector = dyn_cast<FixedVectorType>(value->getType());
  for (unsigned lane = 0; lane < (vector != nullptr ? vector->getNumElements() : 1); ++lane) {
    Value* element = vector != nullptr ? builder.CreateExtractElement(value, lane) : value;
    total = apply(builder, FloatOp::Hypot, {total, builder.CreateFPCast(element, total->getType())});
  }
  return builder.CreateFPCast(total, value->getType()->getScalarType());
}

// If any lane is infinite, those count as one and the others as zero.
Value* normalised(IRBuilder<>& builder, Value* value) {
  Type* type = value->getType()->getWithNewType(builder.getDoubleTy());
  Value* wide = builder.CreateFPCast(builder.CreateFreeze(value), type);
  Value* is_infinite = builder.createIsFPClass(wide, fcInf);
  Value* one = ConstantFP::get(type, 1);
  Value* unit =
      builder.CreateSelect(builder.CreateFCmpOLT(wide, ConstantFP::getZero(type)), builder.CreateFNeg(one), one);
  Value* direction = builder.CreateSelect(is_infinite, unit, builder.CreateFMul(wide, ConstantFP::getZero(type)));
  wide = builder.CreateSelect(reduce(builder, Instruction::Or, is_infinite), direction, wide);
  Value* size = length(builder, wide);
  Value* is_zero = builder.CreateFCmpOEQ(size, ConstantFP::getZero(size->getType()));
  if (auto* vector = dyn_cast<VectorType>(type)) size = builder.CreateVectorSplat(vector->getElementCount(), size);
  return builder.CreateSelect(is_zero, value, builder.CreateFPCast(builder.CreateFDiv(wide, size), value->getType()));
}

Expansion expand_floating(Builtin& builtin) {
  IRBuilder<>& builder = builtin.builder;
  StringRef name = builtin.name;
  if (name.consume_front("fast_")) note_fast_form(builder);
  const auto dot = [&](Value* a, Value* b) { return reduce(builder, Instruction::FAdd, builder.CreateFMul(a, b)); };
  if (name == "dot") return dot(builtin[0], builtin[1]);
  if (name == "length") return length(builder, builtin[0]);
  if (name == "distance") return length(builder, builder.CreateFSub(builtin[0], builtin[1]));
  if (name == "cross") {
    // The fourth lane, if there is one, is zero.
    const auto turned = [&](unsigned position, int by) {
      SmallVector<int> lanes{by, (by + 1) % 3, (by + 2) % 3, 4};
      lanes.resize(cast<FixedVectorType>(builtin.type())->getNumElements());
      return builder.CreateShuffleVector(builder.CreateFreeze(builtin[position]),
                                         Constant::getNullValue(builtin.type()), lanes);
    };
    return builder.CreateFSub(builder.CreateFMul(turned(0, 1), turned(1, 2)),
                              builder.CreateFMul(turned(0, 2), turned(1, 1)));
  }
  if (name == "normalize") return normalised(builder, builtin[0]);
  const auto predicate = StringSwitch<CmpInst::Predicate>(name)
                             .Case("isequal", CmpInst::FCMP_OEQ)
                             .Case("isnotequal", CmpInst::FCMP_UNE)
                             .Case("isgreater", CmpInst::FCMP_OGT)
                             .Case("isgreaterequal", CmpInst::FCMP_OGE)
                             .Case("isless", CmpInst::FCMP_OLT)
                             .Case("islessequal", CmpInst::FCMP_OLE)
                             .Case("islessgreater", CmpInst::FCMP_ONE)
                             .Case("isordered", CmpInst::FCMP_ORD)
                             .Case("isunordered", CmpInst::FCMP_UNO)
                             .Default(CmpInst::FCMP_FALSE);
  if (predicate == CmpInst::FCMP_FALSE) return std::nullopt;
  return builder.CreateIntCast(builder.CreateFCmp(predicate, builtin[0], builtin[1]), builtin.type(),
                               builtin.type()->isVectorTy());
}

std::optional<Rounding> take_rounding(StringRef& name) {
  if (name.consume_back("_rte")) return Rounding::NearestEven;
  if (name.consume_back("_rtz")) return Rounding::TowardsZero;
  if (name.consume_back("_rtp")) return Rounding::Up;
  return name.consume_back("_rtn") ? std::optional(Rounding::Down) : std::nullopt;
}

// `target` is the rest of convert_TYPE[_sat][_ROUNDING].
Expansion expand_conversion(Builtin& builtin, StringRef target) {
  IRBuilder<>& builder = builtin.builder;
  Value* value = builtin[0];
  Type* type = builtin.type();
  const bool from_signed = !builtin.is_unsigned();
  const bool to_signed = !target.starts_with("u");
  const std::optional<Rounding> rounding = take_rounding(target);
  if (type->isFPOrFPVectorTy())
    return round_to(builder, value, type, rounding.value_or(Rounding::NearestEven), from_signed);
  if (value->getType()->isFPOrFPVectorTy()) {
    constexpr std::array kToWhole{FloatOp::Rint, FloatOp::Trunc, FloatOp::Ceil, FloatOp::Floor};
    if (rounding) value = apply(builder, kToWhole[static_cast<size_t>(*rounding)], {value});
    return to_integer(builder, value, type, to_signed,
                      target.contains("_sat") ? Overflow::Saturates : Overflow::Unspecified);
  }
  if (target.contains("_sat")) value = saturate(builder, value, from_signed, type->getScalarSizeInBits(), to_signed);
  return builder.CreateIntCast(value, type, from_signed);
}

// `shape` is the rest of vloadN, vstoreN or their _half forms.
Expansion expand_vector_access(Builtin& builtin, StringRef shape, bool stores) {
  IRBuilder<>& builder = builtin.builder;
  const bool is_aligned = shape.consume_front("a");
  const bool is_half = shape.consume_front("_half");
  const Rounding rounding = take_rounding(shape).value_or(Rounding::NearestEven);
  unsigned lanes = 1;
  if (!shape.empty() && shape.getAsInteger(10, lanes)) return std::nullopt;
  Type* type = stores ? builtin[0]->getType() : builtin.type();
  Type* stored = is_half ? type->getWithNewType(builder.getHalfTy()) : type;
  const unsigned first = stores ? 1 : 0;
  const uint64_t stride = is_aligned ? bit_ceil(lanes) : lanes;
  Value* address = builder.CreateGEP(stored->getScalarType(), builtin[first + 1],
                                     builder.CreateMul(builtin[first], builder.getInt64(stride)));
  const Align alignment((is_aligned ? stride : 1) * stored->getScalarSizeInBits() / 8);
  if (stores)
    return store_to(builder, is_half ? round_to(builder, builtin[0], stored, rounding) : builtin[0], address,
                    alignment);
  Value* value = load_from(builder, stored, address, alignment);
  // The freeze hides the load from a swizzle of its result, which would narrow it.
  return builder.CreateFreeze(is_half ? builder.CreateFPCast(value, type) : value);
}

// Of `shuffle` and `shuffle2`, whose last argument picks lanes from the others.
Value* pick_lanes(Builtin& builtin) {
  IRBuilder<>& builder = builtin.builder;
  const unsigned sources = builtin.count() - 1;
  const unsigned each = cast<FixedVectorType>(builtin[0]->getType())->getNumElements();
  Value* result = Constant::getNullValue(builtin.type());
  for (unsigned at = 0; at < cast<FixedVectorType>(builtin.type())->getNumElements(); ++at) {
    Value* choice = builder.CreateExtractElement(builtin[sources], at);
    const auto from = [&](unsigned source) {
      return builder.CreateExtractElement(builder.CreateFreeze(builtin[source]), builder.CreateAnd(choice, each - 1));
    };
    Value* lane = from(0);
    if (sources == 2) lane = builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(choice, each)), lane, from(1));
    result = builder.CreateInsertElement(result, lane, at);
  }
  return result;
}

Value* select_bits(Builtin& builtin) {
  IRBuilder<>& builder = builtin.builder;
  Type* type = builtin.type()->getWithNewType(builder.getIntNTy(builtin.type()->getScalarSizeInBits()));
  const auto bits = [&](unsigned position) { return builder.CreateBitCast(builtin[position], type); };
  Value* changes = builder.CreateAnd(builder.CreateXor(bits(0), bits(1)), bits(2));
  return builder.CreateBitCast(builder.CreateXor(bits(0), changes), builtin.type());
}

}  // namespace

Expansion expand_opencl_data(Builtin& builtin) {
  IRBuilder<>& builder = builtin.builder;
  StringRef name = builtin.name;
  if (builtin.count() == 0) return std::nullopt;
  if (name.consume_front("convert_")) return expand_conversion(builtin, name);
  if (name.consume_front("vload")) return expand_vector_access(builtin, name, false);
  if (name.consume_front("vstore")) return expand_vector_access(builtin, name, true);
  if (name == "shuffle" || name == "shuffle2") return pick_lanes(builtin);
  if (name == "nan") return ConstantFP::getNaN(builtin.type());
  if (name == "bitselect") return select_bits(builtin);
  if (name == "select") {
    Value* second =
        builtin.type()->isVectorTy() ? builder.CreateIsNeg(builtin[2]) : builder.CreateIsNotNull(builtin[2]);
    return builder.CreateSelect(second, builtin[1], builtin[0]);
  }
  if (builtin[0]->getType()->isFPOrFPVectorTy()) return expand_floating(builtin);
  return builtin[0]->getType()->isIntOrIntVectorTy() ? expand_integer(builtin) : std::nullopt;
}

}  // namespace gpubmc::frontend
