// LLVM's pure instructions and constant expressions.
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "frontend/lower/function.hpp"
#include "frontend/lower/integers.hpp"

namespace gpubmc::frontend {
namespace {

using Opcode = llvm::Instruction;
using Predicate = llvm::CmpInst;

std::optional<Op> integer_op(unsigned opcode) {
  switch (opcode) {
    case Opcode::Add: return Op::Add;
    case Opcode::Sub: return Op::Sub;
    case Opcode::Mul: return Op::Mul;
    case Opcode::UDiv: return Op::UDiv;
    case Opcode::SDiv: return Op::SDiv;
    case Opcode::URem: return Op::URem;
    case Opcode::SRem: return Op::SRem;
    case Opcode::And: return Op::And;
    case Opcode::Or: return Op::Or;
    case Opcode::Xor: return Op::Xor;
    case Opcode::Shl: return Op::Shl;
    case Opcode::LShr: return Op::LShr;
    case Opcode::AShr: return Op::AShr;
    default: return std::nullopt;
  }
}

std::optional<FloatOp> float_op(unsigned opcode) {
  switch (opcode) {
    case Opcode::FAdd: return FloatOp::Add;
    case Opcode::FSub: return FloatOp::Sub;
    case Opcode::FMul: return FloatOp::Mul;
    case Opcode::FDiv: return FloatOp::Div;
    case Opcode::FRem: return FloatOp::Rem;
    default: return std::nullopt;
  }
}

// A predicate has a bit for each outcome that satisfies it.
Operand compare_floats(Emitter& emit, Predicate::Predicate predicate, FloatFormat format, Operand a, Operand b) {
  if (Predicate::isUnordered(predicate) && predicate != Predicate::FCMP_UNO) {
    return emit.invert(compare_floats(emit, Predicate::getInversePredicate(predicate), format, a, b));
  }
  Operand holds = Operand::constant(0, 1);
  const auto allow = [&](unsigned outcome, FloatOp op, Operand x, Operand y) {
    if ((predicate & outcome) != 0) holds = emit(Op::Or, holds, emit.floating({op, format}, 1, {x, y}));
  };
  allow(Predicate::FCMP_OEQ, FloatOp::Equal, a, b);
  allow(Predicate::FCMP_OGT, FloatOp::Less, b, a);
  allow(Predicate::FCMP_OLT, FloatOp::Less, a, b);
  allow(Predicate::FCMP_UNO, FloatOp::Unordered, a, b);
  return holds;
}

Parts slice(const Parts& parts, size_t first, size_t count) { return llvm::ArrayRef(parts).slice(first, count).vec(); }

unsigned lanes_of(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 1;
}

}  // namespace

Parts FunctionLowering::lane_by_lane(llvm::ArrayRef<llvm::Value*> operands, LaneOperation lane) {
  std::vector<Parts> whole;
  unsigned lanes = 1;
  for (llvm::Value* operand : operands) {
    whole.push_back(parts(operand));
    lanes = std::max(lanes, lanes_of(operand->getType()));
  }
  if (lanes == 1) return lane(whole);
  Parts result;
  for (unsigned at = 0; at < lanes; ++at) {
    std::vector<Parts> inputs;
    for (const auto [operand, all] : llvm::zip(operands, whole)) {
      const size_t each = all.size() / lanes;
      inputs.push_back(operand->getType()->isVectorTy() ? slice(all, at * each, each) : all);
    }
    llvm::append_range(result, lane(inputs));
  }
  return result;
}

Parts FunctionLowering::operation(llvm::Operator& operation) {
  const unsigned opcode = operation.getOpcode();
  const llvm::SmallVector<llvm::Value*, 3> operands(operation.operand_values());
  llvm::Type* type = operation.getType()->getScalarType();
  llvm::Type* from = operands.empty() ? type : operands[0]->getType()->getScalarType();
  const auto each = [&](LaneOperation lane) { return lane_by_lane(operands, lane); };
  using In = const std::vector<Parts>&;

  if (const std::optional<Op> op = integer_op(opcode))
    return each([&](In in) { return compute(emit_, *op, in[0], in[1]); });
  if (const std::optional<FloatOp> op = float_op(opcode)) {
    return each(
        [&](In in) { return Parts{emit_.floating({*op, format_of(type)}, in[0][0].width, {in[0][0], in[1][0]})}; });
  }
  switch (opcode) {
    case Opcode::FNeg:
      return each([&](In in) { return Parts{emit_(Op::Xor, in[0][0], uint64_t{1} << (in[0][0].width - 1))}; });
    case Opcode::ICmp:
    case Opcode::FCmp:
      return each(
          [&](In in) { return compare(llvm::cast<llvm::CmpInst>(operation).getPredicate(), from, in[0], in[1]); });
    case Opcode::Select: return each([&](In in) { return emit_.select(in[0][0], in[1], in[2]); });
    case Opcode::Freeze:
    case Opcode::AddrSpaceCast: return parts(operands[0]);
    case Opcode::BitCast: return reshape(parts(operands[0]), operation.getType());
    case Opcode::GetElementPtr: return element_address(llvm::cast<llvm::GEPOperator>(operation));
    case Opcode::ExtractElement:
    case Opcode::InsertElement:
    case Opcode::ShuffleVector: return lane_operation(operation);
    default: break;
  }
  if (Opcode::isCast(opcode)) return each([&](In in) { return convert(opcode, from, type, in[0]); });
  throw Unmodelled(std::string("the instruction `") + Opcode::getOpcodeName(opcode) + "`");
}

Parts FunctionLowering::compare(Predicate::Predicate predicate, llvm::Type* type, const Parts& a, const Parts& b) {
  if (Predicate::isFPPredicate(predicate)) return {compare_floats(emit_, predicate, format_of(type), a[0], b[0])};
  if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate)) {
    return compare(Predicate::getSwappedPredicate(predicate), type, b, a);
  }
  const bool is_pointer = type->isPointerTy();
  Op op = predicate == Predicate::ICMP_EQ ? Op::Eq : Op::Ne;
  if (llvm::ICmpInst::isLT(predicate)) op = Predicate::isSigned(predicate) || is_pointer ? Op::Slt : Op::Ult;
  if (llvm::ICmpInst::isLE(predicate)) op = Predicate::isSigned(predicate) || is_pointer ? Op::Sle : Op::Ule;
  if (!is_pointer) return compute(emit_, op, a, b);
  const Operand by_offset = emit_(op, a[1], b[1]);
  const Operand by_object =
      op == Op::Eq || op == Op::Ne ? like(by_offset, op == Op::Ne ? 1 : 0) : emit_(Op::Ult, a[0], b[0]);
  return {emit_.select(emit_(Op::Eq, a[0], b[0]), by_offset, by_object)};
}

Parts FunctionLowering::convert(unsigned opcode, llvm::Type* from, llvm::Type* to, const Parts& value) {
  const unsigned width = to->getScalarSizeInBits();
  switch (opcode) {
    case Opcode::Trunc:
    case Opcode::ZExt:
    case Opcode::SExt: return resize(emit_, value, width, opcode == Opcode::SExt);
    case Opcode::PtrToInt: return resize(emit_, {emit_.address(value)}, width);
    case Opcode::IntToPtr: return emit_.pointer(emit_.resize(value[0], 64));
    default: break;
  }
  if (value.size() > 1 || width > 64) throw Unmodelled("a conversion between floating point and a 128-bit integer");
  if (opcode == Opcode::FPToSI || opcode == Opcode::FPToUI) {
    return {emit_.floating({opcode == Opcode::FPToSI ? FloatOp::ToSigned : FloatOp::ToUnsigned, format_of(from)}, width,
                           value)};
  }
  if (opcode == Opcode::SIToFP || opcode == Opcode::UIToFP) {
    const bool is_signed = opcode == Opcode::SIToFP;
    return {emit_.floating({is_signed ? FloatOp::FromSigned : FloatOp::FromUnsigned, format_of(to)}, width,
                           {emit_.resize(value[0], 64, is_signed)})};
  }
  return {emit_.floating({FloatOp::Convert, format_of(from), format_of(to)}, width, value)};
}

Parts FunctionLowering::float_marker(llvm::CallInst& call) {
  const llvm::SmallVector<llvm::Value*> arguments(llvm::drop_begin(call.args(), 2));
  const FloatFormat result = format_of(call.getType());
  FloatOperation operation{.op = static_cast<FloatOp>(selected(call, 0)),
                           .format = result,
                           .rounding = static_cast<Rounding>(selected(call, 1))};
  if (operation.op == FloatOp::Convert) {
    operation.format = format_of(arguments[0]->getType());
    operation.target = result;
  }
  return lane_by_lane(arguments, [&](const std::vector<Parts>& in) {
    Parts operands;
    for (const Parts& operand : in) operands.push_back(operand[0]);
    return Parts{emit_.floating(operation, width_of(result), std::move(operands))};
  });
}

Parts FunctionLowering::unspecified(llvm::CallInst& call) {
  return lane_by_lane(llvm::SmallVector<llvm::Value*>(call.args()), [&](const std::vector<Parts>& in) {
    const Operand condition = in[0][0];
    Parts result = in[1];
    if (condition == like(condition, 0)) return result;
    for (size_t at = 0; at < result.size(); ++at) {
      Parts operands{result[at], emit_.resize(condition, result[at].width, /*is_signed=*/true)};
      for (const Parts& key : llvm::drop_begin(in, 2)) llvm::append_range(operands, key);
      if (at > 0) operands.push_back(Operand::constant(at, 8));
      result[at] = emit_.emit(Op::Unspecified, std::move(operands), {result[at].width}).results[0];
    }
    return result;
  });
}

// The same bits, least significant first, cut into the parts of another type.
Parts FunctionLowering::reshape(const Parts& value, llvm::Type* to) {
  Parts result;
  size_t source = 0;
  unsigned used = 0;
  for (const unsigned width : widths_of(to)) {
    Operand part = Operand::constant(0, width);
    for (unsigned filled = 0; filled < width;) {
      const Operand bits = emit_.resize(emit_(Op::LShr, value[source], used), width);
      part = emit_(Op::Or, part, emit_(Op::Shl, bits, filled));
      const unsigned taken = std::min(width - filled, value[source].width - used);
      filled += taken;
      used = (used + taken) % value[source].width;
      if (used == 0) ++source;
    }
    result.push_back(part);
  }
  return result;
}

Parts FunctionLowering::element_address(llvm::GEPOperator& element) {
  if (element.getType()->isVectorTy()) throw Unmodelled("a vector of addresses");
  Parts pointer = parts(element.getPointerOperand());
  uint64_t fixed = 0;
  for (auto step = llvm::gep_type_begin(element); step != llvm::gep_type_end(element); ++step) {
    const Operand position = scalar(step.getOperand(), 64, /*is_signed=*/true);
    if (llvm::StructType* record = step.getStructTypeOrNull()) {
      fixed += program_.layout.getStructLayout(record)->getElementOffset(position.bits);
    } else if (const uint64_t stride = step.getSequentialElementStride(program_.layout); position.is_register) {
      pointer[1] = emit_(Op::Add, pointer[1], emit_(Op::Mul, position, stride));
    } else {
      fixed += position.bits * stride;
    }
  }
  pointer[1] = emit_(Op::Add, pointer[1], fixed);
  return pointer;
}

Parts FunctionLowering::lane_operation(llvm::Operator& operation) {
  Parts vector = parts(operation.getOperand(0));
  const unsigned lanes = lanes_of(operation.getOperand(0)->getType());
  const size_t each = vector.size() / lanes;
  const auto lane = [&](unsigned at) { return slice(vector, at * each, each); };
  Parts result;
  if (operation.getOpcode() == Opcode::ShuffleVector) {
    auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&operation);
    if (shuffle == nullptr) throw Unmodelled("a constant of this kind");
    llvm::append_range(vector, parts(shuffle->getOperand(1)));
    for (const int source : shuffle->getShuffleMask()) {
      llvm::append_range(
          result, source >= 0 ? lane(source) : parts(llvm::PoisonValue::get(shuffle->getType()->getElementType())));
    }
    return result;
  }
  const Operand position = scalar(operation.getOperand(operation.getNumOperands() - 1), 32);
  if (operation.getOpcode() == Opcode::ExtractElement) {
    result = lane(0);
    for (unsigned at = 1; at < lanes; ++at) result = emit_.select(emit_(Op::Eq, position, at), lane(at), result);
    return result;
  }
  const Parts inserted = parts(operation.getOperand(1));
  for (unsigned at = 0; at < lanes; ++at)
    llvm::append_range(result, emit_.select(emit_(Op::Eq, position, at), inserted, lane(at)));
  return result;
}

Parts FunctionLowering::field_operation(llvm::Instruction& instruction) {
  auto* insertion = llvm::dyn_cast<llvm::InsertValueInst>(&instruction);
  llvm::Type* type = instruction.getOperand(0)->getType();
  size_t first = 0;
  for (const unsigned field :
       insertion != nullptr ? insertion->getIndices() : llvm::cast<llvm::ExtractValueInst>(instruction).getIndices()) {
    for (unsigned at = 0; at < field; ++at) first += widths_of(llvm::ExtractValueInst::getIndexedType(type, at)).size();
    type = llvm::ExtractValueInst::getIndexedType(type, field);
  }
  Parts whole = parts(instruction.getOperand(0));
  if (insertion == nullptr) return slice(whole, first, widths_of(type).size());
  llvm::copy(parts(insertion->getInsertedValueOperand()), whole.begin() + static_cast<ptrdiff_t>(first));
  return whole;
}

}  // namespace gpubmc::frontend
