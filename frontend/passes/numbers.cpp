#include "frontend/passes/numbers.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/xxhash.h>

#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

Value* call_float(IRBuilder<>& builder, FloatOp op, Rounding rounding, Type* result, ArrayRef<Value*> operands) {
  SmallVector<Value*> arguments{builder.getInt32(static_cast<unsigned>(op)),
                                builder.getInt32(static_cast<unsigned>(rounding))};
  append_range(arguments, operands);
  return call_marker(builder, Marker::Float, result, arguments);
}

Value* is_out_of_range(IRBuilder<>& builder, Value* value, unsigned width, bool is_signed) {
  const auto bound = [&](const APInt& integer, RoundingMode outwards) {
    APFloat real(value->getType()->getScalarType()->getFltSemantics());
    real.convertFromAPInt(integer, /*IsSigned=*/true, outwards);
    return ConstantFP::get(value->getType(), real);
  };
  const APInt above = APInt::getOneBitSet(width + 2, is_signed ? width - 1 : width);
  const APInt below = (is_signed ? -above : APInt::getZero(width + 2)) - 1;
  return builder.CreateOr(builder.CreateFCmpULE(value, bound(below, RoundingMode::TowardNegative)),
                          builder.CreateFCmpUGE(value, bound(above, RoundingMode::TowardPositive)));
}

class Definer {
 public:
  Definer(Processor processor, bool is_from_source)
      : is_nvidia_(processor == Processor::Nvidia), is_from_source_(is_from_source) {}

  void define(Instruction& instruction) {
    name_poison(instruction);
    IRBuilder<> builder(&instruction);
    if (Value* value = defined(builder, instruction)) replace(instruction, value);
  }

 private:
  // What clang has already folded to poison. LLVM would go on to take it for whichever value suits it.
  void name_poison(Instruction& user) {
    for (Use& operand : user.operands()) {
      Type* type = operand->getType();
      if (!isa<PoisonValue>(operand) || !(type->isIntegerTy() || type->isFloatingPointTy())) continue;
      // A phi must have one value for all the edges from one block.
      IRBuilder<> builder(isa<PHINode>(user) ? &*user.getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca()
                                             : &user);
      builder.SetCurrentDebugLocation(user.getDebugLoc());
      user.replaceUsesOfWith(operand, unspecified_if(builder, builder.getTrue(), Constant::getNullValue(type), "poison",
                                                     {builder.getInt32(poisons_++)}));
    }
  }

  // Null if the instruction can stay.
  Value* defined(IRBuilder<>& builder, Instruction& instruction) const {
    if (instruction.isShift()) return shift(builder, cast<BinaryOperator>(instruction));
    if (instruction.isIntDivRem()) {
      const auto* divisor = dyn_cast<ConstantInt>(instruction.getOperand(1));
      if (divisor != nullptr && !divisor->isZero() && !divisor->isMinusOne()) return nullptr;
      return divide(builder, cast<BinaryOperator>(instruction).getOpcode(), instruction.getOperand(0),
                    instruction.getOperand(1));
    }
    if (isa<FPToSIInst, FPToUIInst>(instruction)) return convert(builder, instruction, isa<FPToSIInst>(instruction));
    // LLVM would fold a NaN to other bits than those that CUDA prescribes for its 16-bit formats.
    if (isa<FPTruncInst>(instruction) && instruction.getType()->getScalarSizeInBits() == 16)
      return round_to(builder, instruction.getOperand(0), instruction.getType(), Rounding::NearestEven);
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    switch (call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
      case Intrinsic::fptosi_sat: return is_from_source_ ? convert(builder, instruction, true) : nullptr;
      case Intrinsic::fptoui_sat: return is_from_source_ ? convert(builder, instruction, false) : nullptr;
      case Intrinsic::ctlz:
      case Intrinsic::cttz: return count_zeros(builder, *call);
      case Intrinsic::abs: call->setArgOperand(1, builder.getFalse()); return nullptr;
      default: return nullptr;
    }
  }

  // PTX's shifts move every bit out, and read 32 bits of the amount. But nvcc drops a shift by a constant that is too
  // large, and other processors take the amount modulo the width.
  Value* shift(IRBuilder<>& builder, BinaryOperator& shift) const {
    Value* value = shift.getOperand(0);
    Value* by = shift.getOperand(1);
    Type* type = shift.getType();
    const unsigned width = type->getScalarSizeInBits();
    if (const auto* fixed = dyn_cast<ConstantInt>(by); fixed != nullptr && fixed->getValue().ult(width)) return nullptr;
    Value* last = ConstantInt::get(type, width - 1);
    Value* is_unspecified = builder.CreateICmpUGT(by, last);
    Value* result = builder.CreateBinOp(shift.getOpcode(), value, by);
    if (is_nvidia_ && (type->isIntegerTy(32) || type->isIntegerTy(64))) {
      Value* emptied = shift.isArithmeticShift() ? builder.CreateAShr(value, last) : Constant::getNullValue(type);
      result = builder.CreateSelect(is_unspecified, emptied, result);
      is_unspecified = builder.CreateSelect(call_marker(builder, Marker::IsConstant, builder.getInt1Ty(), {by}),
                                            is_unspecified, builder.CreateICmpUGT(by, ConstantInt::get(type, ~0U)));
    }
    return unspecified_if(builder, is_unspecified, result, shift.getOpcodeName(), {value, by});
  }

  // For a narrow type, nvcc converts to 32 bits and keeps the low ones.
  Value* convert(IRBuilder<>& builder, Instruction& cast, bool is_signed) const {
    Type* type = cast.getType();
    if (!is_nvidia_) return to_integer(builder, cast.getOperand(0), type, is_signed, Overflow::Unspecified);
    Type* whole = type->getWithNewBitWidth(std::max(type->getScalarSizeInBits(), 32U));
    return builder.CreateTrunc(to_integer(builder, cast.getOperand(0), whole, is_signed, Overflow::SaturatesAsPtx),
                               type);
  }

  Value* count_zeros(IRBuilder<>& builder, IntrinsicInst& call) const {
    using namespace PatternMatch;
    Value* value = call.getArgOperand(0);
    if (match(call.getArgOperand(1), m_Zero())) return nullptr;
    Value* count = builder.CreateBinaryIntrinsic(call.getIntrinsicID(), value, builder.getFalse());
    return is_nvidia_
               ? count
               : unspecified_if(builder, builder.CreateIsNull(value), count, call.getCalledFunction()->getName(), {});
  }

  bool is_nvidia_;
  bool is_from_source_;
  unsigned poisons_ = 0;
};

}  // namespace

void define_arithmetic(Module& module, Processor processor, bool is_from_source) {
  Definer definer(processor, is_from_source);
  for (Function& function : module) {
    for (Instruction* instruction : instructions_of<Instruction>(function)) definer.define(*instruction);
  }
}

Value* apply(IRBuilder<>& builder, FloatOp op, ArrayRef<Value*> operands, Rounding rounding) {
  return call_float(builder, op, rounding, operands[0]->getType(), operands);
}

Value* round_to(IRBuilder<>& builder, Value* value, Type* type, Rounding rounding, bool from_signed) {
  if (value->getType() == type) return value;
  if (value->getType()->isFPOrFPVectorTy()) return call_float(builder, FloatOp::Convert, rounding, type, {value});
  return call_float(builder, from_signed ? FloatOp::FromSigned : FloatOp::FromUnsigned, rounding, type,
                    {builder.CreateIntCast(value, value->getType()->getWithNewBitWidth(64), from_signed)});
}

Value* unspecified_if(IRBuilder<>& builder, Value* condition, Value* otherwise, StringRef operation,
                      ArrayRef<Value*> operands) {
  SmallVector<Value*> arguments{condition, otherwise, builder.getInt64(xxh3_64bits(operation))};
  append_range(arguments, operands);
  return call_marker(builder, Marker::Unspecified, otherwise->getType(), arguments);
}

Value* divide(IRBuilder<>& builder, Instruction::BinaryOps op, Value* a, Value* b) {
  Type* type = a->getType();
  Value* fails = builder.CreateIsNull(b);
  if (op == Instruction::SDiv || op == Instruction::SRem) {
    Value* least = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    fails = builder.CreateOr(fails, builder.CreateAnd(builder.CreateICmpEQ(a, least),
                                                      builder.CreateICmpEQ(b, Constant::getAllOnesValue(type))));
  }
  return unspecified_if(builder, fails, builder.CreateBinOp(op, a, b), Instruction::getOpcodeName(op), {a, b});
}

Value* to_integer(IRBuilder<>& builder, Value* value, Type* type, bool is_signed, Overflow overflow) {
  const unsigned width = type->getScalarSizeInBits();
  Value* saturated = builder.CreateIntrinsic(is_signed ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
                                             {type, value->getType()}, {value});
  if (overflow == Overflow::Unspecified) {
    return unspecified_if(builder, is_out_of_range(builder, value, width, is_signed), saturated,
                          is_signed ? "fptosi" : "fptoui", {value});
  }
  if (overflow == Overflow::Saturates || (width < 64 && value->getType()->getScalarSizeInBits() < 64)) return saturated;
  return builder.CreateSelect(builder.CreateFCmpUNO(value, value), ConstantInt::get(type, APInt::getSignMask(width)),
                              saturated);
}

void note_fast_form(IRBuilder<>& builder) {
  call_marker(builder, Marker::Assumes,
              "fast and approximate floating-point operations are computed as the exact ones");
}

}  // namespace gpubmc::frontend
