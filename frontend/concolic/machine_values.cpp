// Constants, pure operations, and the functions of the C library that compute sizes.
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include <bit>
#include <cmath>

#include "frontend/concolic/machine.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend::concolic {
using namespace llvm;
namespace {

using IR = llvm::Instruction;

constexpr unsigned kMostInitialisedLeaves = 4096;

// Sizes are computed in float and double, and other formats count as zero.
double real_of(Scalar value, const llvm::Type* type) {
  if (type->getScalarType()->isFloatTy()) return std::bit_cast<float>(static_cast<uint32_t>(value.bits));
  return type->getScalarType()->isDoubleTy() ? std::bit_cast<double>(value.bits) : 0;
}

uint64_t bits_of(double value, const llvm::Type* type) {
  if (type->getScalarType()->isFloatTy()) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (type->getScalarType()->isDoubleTy()) return std::bit_cast<uint64_t>(value);
  const bool fits = type->isIntOrIntVectorTy() && std::abs(value) < 0x1p63;
  return fits ? static_cast<uint64_t>(static_cast<int64_t>(value)) & mask_of(width_of(type)) : 0;
}

std::optional<Op> integer_operation(unsigned opcode) {
  static const std::map<unsigned, Op> table{
      {IR::Add, Op::Add},   {IR::Sub, Op::Sub},   {IR::Mul, Op::Mul},     {IR::UDiv, Op::UDiv},
      {IR::SDiv, Op::SDiv}, {IR::URem, Op::URem}, {IR::SRem, Op::SRem},   {IR::And, Op::And},
      {IR::Or, Op::Or},     {IR::Xor, Op::Xor},   {IR::Shl, Op::Shl},     {IR::LShr, Op::LShr},
      {IR::AShr, Op::AShr}, {IR::SExt, Op::SExt}, {IR::Trunc, Op::Trunc}, {IR::ZExt, Op::ZExt}};
  const auto found = table.find(opcode);
  return found != table.end() ? std::optional(found->second) : std::nullopt;
}

Scalar compare(Terms& terms, CmpInst::Predicate predicate, unsigned width, Scalar a, Scalar b) {
  if (ICmpInst::isEquality(predicate))
    return terms.apply(predicate == CmpInst::ICMP_EQ ? Op::Eq : Op::Ne, 1, width, a, b);
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) std::swap(a, b);
  const bool is_strict = CmpInst::isStrictPredicate(predicate);
  const Op op = CmpInst::isSigned(predicate) ? (is_strict ? Op::Slt : Op::Sle) : (is_strict ? Op::Ult : Op::Ule);
  return terms.apply(op, 1, width, a, b);
}

// Against a constant that is not negative, a number that is not negative compares as its bits do. The solver can then
// reverse the branch.
std::optional<CmpInst::Predicate> comparison_of_bits(const CmpInst& comparison, Scalar a, Scalar b) {
  const llvm::Type* type = comparison.getOperand(0)->getType();
  const auto is_ordinary = [&](Scalar value) { return real_of(value, type) > 0 || value.bits == 0; };
  if (b.is_symbolic() || !is_ordinary(a) || !is_ordinary(b)) return std::nullopt;
  switch (CmpInst::getOrderedPredicate(comparison.getPredicate())) {
    case CmpInst::FCMP_OEQ: return CmpInst::ICMP_EQ;
    case CmpInst::FCMP_ONE: return CmpInst::ICMP_NE;
    case CmpInst::FCMP_OLT: return CmpInst::ICMP_SLT;
    case CmpInst::FCMP_OLE: return CmpInst::ICMP_SLE;
    case CmpInst::FCMP_OGT: return CmpInst::ICMP_SGT;
    case CmpInst::FCMP_OGE: return CmpInst::ICMP_SGE;
    default: return std::nullopt;
  }
}

std::optional<double> real_function(StringRef name, double a, double b) {
  if (name.consume_front("llvm.")) name = name.split('.').first;
  if (name != "erf") name.consume_back("f");
  if (name == "ceil") return std::ceil(a);
  if (name == "floor") return std::floor(a);
  if (name == "trunc") return std::trunc(a);
  if (name == "round" || name == "lround" || name == "llround") return std::round(a);
  if (name == "rint" || name == "nearbyint" || name == "lrint") return std::rint(a);
  if (name == "fabs") return std::abs(a);
  if (name == "sqrt") return std::sqrt(a);
  if (name == "log") return std::log(a);
  if (name == "log2") return std::log2(a);
  if (name == "exp2") return std::exp2(a);
  if (name == "pow") return std::pow(a, b);
  if (name == "fmin" || name == "minnum") return std::fmin(a, b);
  if (name == "fmax" || name == "maxnum") return std::fmax(a, b);
  return std::nullopt;
}

// How many leaves of the aggregate precede that member.
size_t leaves_before(llvm::Type* type, ArrayRef<unsigned> path, const DataLayout& layout) {
  size_t count = 0;
  for (const unsigned step : path) {
    for (unsigned at = 0; at < step; ++at)
      count += leaves_of(ExtractValueInst::getIndexedType(type, at), layout).size();
    type = ExtractValueInst::getIndexedType(type, step);
  }
  return count;
}

}  // namespace

void Machine::initialise(uint64_t address, const Constant& value, unsigned& budget) {
  llvm::Type* type = value.getType();
  if (budget == 0 || isa<UndefValue>(value)) return;
  if (!type->isAggregateType() && !type->isVectorTy()) {
    --budget;
    return memory_.write(address, (width_of(type) + 7) / 8, value_of(&value)[0]);
  }
  auto* record = dyn_cast<StructType>(type);
  for (unsigned at = 0; budget > 0 && value.getAggregateElement(at) != nullptr; ++at) {
    const Constant& element = *value.getAggregateElement(at);
    const uint64_t offset = record != nullptr ? layout_.getStructLayout(record)->getElementOffset(at)
                                              : at * layout_.getTypeAllocSize(element.getType());
    initialise(address + offset, element, budget);
  }
}

Values Machine::constant(const Constant& value) {
  if (const auto* integer = dyn_cast<ConstantInt>(&value))
    return {{integer->getValue().zextOrTrunc(64).getZExtValue()}};
  if (const auto* real = dyn_cast<ConstantFP>(&value))
    return {{real->getValue().bitcastToAPInt().zextOrTrunc(64).getZExtValue()}};
  if (const auto* alias = dyn_cast<GlobalAlias>(&value)) return value_of(alias->getAliasee());
  if (isa<llvm::Function>(value)) return {{memory_.allocate({.origin = &value})}};
  if (const auto* variable = dyn_cast<GlobalVariable>(&value)) {
    Object object = object_for(*variable);
    const bool has_contents = object.fill == Object::Fill::Indeterminate && variable->hasInitializer();
    const bool is_zero = has_contents && variable->getInitializer()->isNullValue();
    if (is_zero) object.fill = Object::Fill::Zeros;
    // It is known before its contents are, which may point to it.
    const Values address = constants_[variable] = {{memory_.allocate(std::move(object))}};
    unsigned budget = kMostInitialisedLeaves;
    if (has_contents && !is_zero) initialise(address[0].bits, *variable->getInitializer(), budget);
    if (has_contents) {
      for (Object::Cell& cell : memory_.object_at(address[0].bits)->cells) cell.written_at = 0;
    }
    return address;
  }
  if (isa<ConstantExpr>(value)) return compute(cast<Operator>(value));
  if (!isa<ConstantAggregate, ConstantDataSequential>(value)) return zeros(value.getType());
  Values values;
  for (unsigned at = 0; value.getAggregateElement(at) != nullptr; ++at)
    append_range(values, value_of(value.getAggregateElement(at)));
  return values;
}

Scalar Machine::element_address(const GEPOperator& element) {
  Scalar address = value_of(element.getPointerOperand())[0];
  for (auto step = gep_type_begin(element); step != gep_type_end(element); ++step) {
    Scalar offset = value_of(step.getOperand())[0];
    if (StructType* record = step.getStructTypeOrNull()) {
      offset = {layout_.getStructLayout(record)->getElementOffset(offset.bits)};
    } else {
      const unsigned width = width_of(step.getOperand()->getType());
      if (width < 64) offset = terms_.apply(Op::SExt, 64, width, offset);
      offset = terms_.apply(Op::Mul, 64, 64, offset, {step.getSequentialElementStride(layout_)});
    }
    address = terms_.apply(Op::Add, 64, 64, address, offset);
  }
  return address;
}

// A cast between types that have different numbers of lanes.
Values Machine::reshape(const Values& values, llvm::Type* from, llvm::Type* to) {
  const Scalar scratch{memory_.allocate({.fill = Object::Fill::Zeros})};
  Machine::store(scratch, from, values, *frame().at);
  Values result = Machine::load(scratch, to, 1);
  memory_.release(scratch.bits);
  return result;
}

Scalar Machine::compute_lane(const Operator& operation, Scalar a, Scalar b) {
  const llvm::Type* type = operation.getType();
  const llvm::Type* source = operation.getOperand(0)->getType();
  const unsigned width = width_of(type);
  const unsigned from = width_of(source);
  const unsigned opcode = operation.getOpcode();
  if (IR::isCast(opcode) && width == from && opcode != IR::SIToFP && opcode != IR::UIToFP && opcode != IR::FPToSI &&
      opcode != IR::FPToUI)
    return a;
  if (IR::isIntDivRem(opcode)) on_division(b);
  if (const std::optional<Op> op = integer_operation(opcode)) return terms_.apply(*op, width, from, a, b);
  const double x = real_of(a, source);
  const double y = real_of(b, source);
  const auto real = [&](double result) { return terms_.opaque(width, bits_of(result, type), a, b); };
  switch (opcode) {
    case IR::ICmp: return compare(terms_, cast<CmpInst>(operation).getPredicate(), from, a, b);
    case IR::FCmp:
      if (const auto on_bits = comparison_of_bits(cast<CmpInst>(operation), a, b);
          on_bits && terms_.follows_inputs(a.term))
        return compare(terms_, *on_bits, from, a, b);
      return terms_.opaque(1, FCmpInst::compare(APFloat(x), APFloat(y), cast<CmpInst>(operation).getPredicate()), a, b);
    case IR::PtrToInt:
    case IR::IntToPtr:
    case IR::AddrSpaceCast: return terms_.apply(width < from ? Op::Trunc : Op::ZExt, width, from, a);
    case IR::Freeze: return a;
    case IR::FAdd: return real(x + y);
    case IR::FSub: return real(x - y);
    case IR::FMul: return real(x * y);
    case IR::FDiv: return real(x / y);
    case IR::FRem: return real(std::fmod(x, y));
    case IR::FNeg: return real(-x);
    case IR::SIToFP: return real(static_cast<double>(to_signed(a.bits, from)));
    case IR::UIToFP: return real(static_cast<double>(a.bits));
    default: return real(x);
  }
}

Values Machine::compute(const Operator& operation) {
  llvm::Type* type = operation.getType();
  if (operation.getNumOperands() == 0 || type->isVoidTy()) return zeros(type);
  const auto operand = [&](unsigned position) -> const Values& { return value_of(operation.getOperand(position)); };
  llvm::Type* source = operation.getOperand(0)->getType();
  if (operation.getOpcode() == IR::GetElementPtr && !type->isVectorTy())
    return {element_address(cast<GEPOperator>(operation))};
  Values result = zeros(type);
  switch (operation.getOpcode()) {
    case IR::ExtractValue: {
      const size_t first = leaves_before(source, cast<ExtractValueInst>(operation).getIndices(), layout_);
      return Values(ArrayRef(operand(0)).slice(first, result.size()));
    }
    case IR::InsertValue:
      result = operand(0);
      llvm::copy(operand(1),
                 result.begin() + leaves_before(type, cast<InsertValueInst>(operation).getIndices(), layout_));
      return result;
    case IR::ExtractElement: return {operand(0)[operand(1)[0].bits % operand(0).size()]};
    case IR::InsertElement:
      result = operand(0);
      result[operand(2)[0].bits % result.size()] = operand(1)[0];
      return result;
    case IR::ShuffleVector:
      for (auto [lane, from] : zip(result, cast<ShuffleVectorInst>(operation).getShuffleMask())) {
        if (from >= 0) lane = operand(from / operand(0).size())[from % operand(0).size()];
      }
      return result;
    case IR::Select:
      for (size_t at = 0; at < result.size(); ++at) {
        const Scalar condition = operand(0)[at % operand(0).size()];
        const unsigned width = width_of(type);
        result[at] = terms_.apply(Op::Select, width, width, condition, operand(1)[at], operand(2)[at]);
      }
      return result;
    default: break;
  }
  const Values& a = operand(0);
  if (a.size() != result.size()) return frames_.empty() ? result : reshape(a, source, type);
  const Values* b = operation.getNumOperands() > 1 && operand(1).size() == a.size() ? &operand(1) : nullptr;
  for (size_t at = 0; at < a.size(); ++at)
    result[at] = compute_lane(operation, a[at], b != nullptr ? (*b)[at] : Scalar{});
  return result;
}

std::optional<Values> Machine::call_common(const CallBase& call, const llvm::Function& callee,
                                           ArrayRef<Values> arguments) {
  const auto argument = [&](size_t at) {
    return at < arguments.size() && !arguments[at].empty() ? arguments[at][0] : Scalar{};
  };
  const Scalar a = argument(0);
  const Scalar b = argument(1);
  const StringRef name = base_name(callee);
  if (isa<MemTransferInst>(call) || name == "memcpy" || name == "memmove") {
    copy(a, b, argument(2), call);
    return Values{a};
  }
  if (isa<MemSetInst>(call) || name == "memset") {
    memory_.set(a.bits, b.bits, argument(2).bits);
    return Values{a};
  }
  llvm::Type* type = call.getType();
  const unsigned width = width_of(type);
  const auto choose = [&](CmpInst::Predicate predicate, Scalar first, Scalar second) {
    return Values{
        terms_.apply(Op::Select, width, width, compare(terms_, predicate, width, first, second), first, second)};
  };
  const auto counted = [&](int count) { return Values{terms_.opaque(width, count, a)}; };
  if (const auto* checked = dyn_cast<WithOverflowInst>(&call)) {
    const unsigned inner = width_of(checked->getLHS()->getType());
    return Values{terms_.apply(*integer_operation(checked->getBinaryOp()), inner, inner, a, b), {}};
  }
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&call)) return choose(extreme->getPredicate(), a, b);
  if (type->isIntegerTy() && (name == "min" || name == "max"))
    return choose(name == "min" ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT, a, b);
  if (callee.getIntrinsicID() == Intrinsic::abs || name == "abs" || name == "labs")
    return choose(CmpInst::ICMP_SGT, a, terms_.apply(Op::Sub, width, width, {}, a));
  switch (callee.getIntrinsicID()) {
    case Intrinsic::expect:
    case Intrinsic::threadlocal_address: return Values{a};
    case Intrinsic::ctpop: return counted(std::popcount(a.bits));
    case Intrinsic::ctlz: return counted(std::countl_zero(a.bits) - static_cast<int>(64 - width));
    case Intrinsic::cttz: return counted(std::min(std::countr_zero(a.bits), static_cast<int>(width)));
    case Intrinsic::fptosi_sat:
    case Intrinsic::fptoui_sat:
      return Values{terms_.opaque(width, bits_of(real_of(a, call.getArgOperand(0)->getType()), type), a)};
    case Intrinsic::fmuladd: {
      const double sum = real_of(a, type) * real_of(b, type) + real_of(argument(2), type);
      return Values{terms_.opaque(width, bits_of(sum, type), terms_.opaque(width, 0, a, b), argument(2))};
    }
    default: break;
  }
  if (arguments.empty()) return std::nullopt;
  const llvm::Type* source = call.getArgOperand(0)->getType();
  const std::optional<double> real =
      real_function(callee.isIntrinsic() ? callee.getName() : name, real_of(a, source), real_of(b, source));
  if (!real || !source->isFloatingPointTy()) return std::nullopt;
  return Values{terms_.opaque(width, bits_of(*real, type), a, b)};
}

}  // namespace gpubmc::frontend::concolic
