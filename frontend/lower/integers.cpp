#include "frontend/lower/integers.hpp"

#include <llvm/ADT/FloatingPointMode.h>

#include "core/ir/arithmetic.hpp"

namespace gpubmc::frontend {
namespace {

namespace id = llvm::Intrinsic;

Operand multiply_high(Emitter& emit, Operand a, Operand b) {
  const auto low = [&](Operand x) { return emit(Op::And, x, mask_of(32)); };
  const auto high = [&](Operand x) { return emit(Op::LShr, x, 32); };
  const Parts x{low(a), high(a)};
  const Parts y{low(b), high(b)};
  const Operand carry = high(emit(Op::Mul, x[0], y[0]));
  const Operand first = emit(Op::Add, emit(Op::Mul, x[1], y[0]), carry);
  const Operand second = emit(Op::Add, emit(Op::Mul, x[0], y[1]), low(first));
  return emit(Op::Add, emit(Op::Add, emit(Op::Mul, x[1], y[1]), high(first)), high(second));
}

// Shifts by 64 or more give 0, so each term is 0 outside the range of amounts that it is for.
Parts shift_pair(Emitter& emit, Op op, const Parts& a, Operand by) {
  const Operand back = emit(Op::Sub, like(by, 64), by);
  const Operand beyond = emit(Op::Sub, by, 64);
  if (op == Op::Shl) {
    const Operand spilled = emit(Op::Or, emit(Op::LShr, a[0], back), emit(Op::Shl, a[0], beyond));
    return {emit(Op::Shl, a[0], by), emit(Op::Or, emit(Op::Shl, a[1], by), spilled)};
  }
  const Operand near = emit(Op::Or, emit(Op::LShr, a[0], by), emit(Op::Shl, a[1], back));
  return {emit.select(emit(Op::Ult, by, 64), near, emit(op, a[1], beyond)), emit(op, a[1], by)};
}

// Long division, a bit at a time. Returns the quotient, or the remainder.
Parts divide_pair(Emitter& emit, const Parts& a, const Parts& b, bool remainder) {
  const Parts one{like(a[0], 1), like(a[0], 0)};
  Parts rest{one[1], one[1]};
  Parts quotient = a;
  for (unsigned step = 0; step < 128; ++step) {
    const Operand overflows = emit.is_negative(rest[1]);
    rest = compute(emit, Op::Shl, rest, one);
    rest[0] = emit(Op::Or, rest[0], emit(Op::LShr, quotient[1], 63));
    quotient = compute(emit, Op::Shl, quotient, one);
    const Operand fits = emit(Op::Or, overflows, compute(emit, Op::Ule, b, rest)[0]);
    rest = emit.select(fits, compute(emit, Op::Sub, rest, b), rest);
    quotient[0] = emit(Op::Or, quotient[0], emit.resize(fits, 64));
  }
  return remainder ? rest : quotient;
}

Parts divide_signed_pair(Emitter& emit, const Parts& a, const Parts& b, bool remainder) {
  const Parts zero(2, like(a[0], 0));
  const auto negate_if = [&](Operand condition, const Parts& x) {
    return emit.select(condition, compute(emit, Op::Sub, zero, x), x);
  };
  const Parts signs{emit.is_negative(a[1]), emit.is_negative(b[1])};
  const Parts magnitude = divide_pair(emit, negate_if(signs[0], a), negate_if(signs[1], b), remainder);
  return negate_if(remainder ? signs[0] : emit(Op::Xor, signs[0], signs[1]), magnitude);
}

// On 128 bits.
Parts compute_pair(Emitter& emit, Op op, const Parts& a, const Parts& b) {
  const auto both = [&] { return Parts{emit(op, a[0], b[0]), emit(op, a[1], b[1])}; };
  switch (op) {
    case Op::Add:
    case Op::Sub: {
      const Parts sum = both();
      const Operand carry = op == Op::Add ? emit(Op::Ult, sum[0], a[0]) : emit(Op::Ult, a[0], b[0]);
      return {sum[0], emit(op, sum[1], emit.resize(carry, 64))};
    }
    case Op::Mul: {
      const Operand cross = emit(Op::Add, emit(Op::Mul, a[0], b[1]), emit(Op::Mul, a[1], b[0]));
      return {emit(Op::Mul, a[0], b[0]), emit(Op::Add, cross, multiply_high(emit, a[0], b[0]))};
    }
    case Op::UDiv:
    case Op::URem: return divide_pair(emit, a, b, op == Op::URem);
    case Op::SDiv:
    case Op::SRem: return divide_signed_pair(emit, a, b, op == Op::SRem);
    case Op::And:
    case Op::Or:
    case Op::Xor: return both();
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return shift_pair(emit, op, a, b[0]);
    case Op::Eq:
    case Op::Ne: {
      const Parts halves = both();
      return {emit(op == Op::Eq ? Op::And : Op::Or, halves[0], halves[1])};
    }
    default: {
      const Operand low = emit(op == Op::Ult || op == Op::Slt ? Op::Ult : Op::Ule, a[0], b[0]);
      return {emit.select(emit(Op::Eq, a[1], b[1]), low, emit(op, a[1], b[1]))};
    }
  }
}

Operand population(Emitter& emit, Operand a) {
  const unsigned width = a.width > 32 ? 64 : 32;
  return emit.resize(emit.pure(Op::Popcount, width, {emit.resize(a, width)}), a.width);
}

Operand leading_zeros(Emitter& emit, Operand a) {
  for (unsigned run = 1; run < a.width; run *= 2) a = emit(Op::Or, a, emit(Op::LShr, a, run));
  return population(emit, emit.invert(a));
}

// Reverses the order of groups of `unit` bits.
Operand reverse(Emitter& emit, Operand a, unsigned unit) {
  Operand result = like(a, 0);
  for (unsigned at = 0; at < a.width; at += unit) {
    const Operand group = emit(Op::And, emit(Op::LShr, a, at), mask_of(unit));
    result = emit(Op::Or, result, emit(Op::Shl, group, a.width - unit - at));
  }
  return result;
}

Operand funnel(Emitter& emit, const Parts& in, bool left) {
  const Operand by = emit(Op::URem, in[2], in[2].width);
  const Operand back = emit(Op::Sub, like(by, by.width), by);
  return emit(Op::Or, emit(Op::Shl, in[0], left ? by : back), emit(Op::LShr, in[1], left ? back : by));
}

// The operation overflows when its exact result does not survive a round trip through the operands' width.
Parts with_overflow(Emitter& emit, Op op, const Parts& in, bool is_signed) {
  const unsigned width = in[0].width;
  const Parts exact =
      compute(emit, op, resize(emit, {in[0]}, 2 * width, is_signed), resize(emit, {in[1]}, 2 * width, is_signed));
  const Operand wrapped = emit(op, in[0], in[1]);
  return {wrapped, compute(emit, Op::Ne, exact, resize(emit, {wrapped}, 2 * width, is_signed))[0]};
}

Operand saturating(Emitter& emit, Op op, const Parts& in, bool is_signed) {
  const Parts result = with_overflow(emit, op, in, is_signed);
  const uint64_t largest = mask_of(in[0].width - 1);
  const Operand limit = is_signed ? emit.select(emit.is_negative(in[0]), like(in[0], ~largest), like(in[0], largest))
                                  : like(in[0], op == Op::Add ? ~uint64_t{0} : 0);
  return emit.select(result[1], limit, result[0]);
}

}  // namespace

Parts compute(Emitter& emit, Op op, const Parts& a, const Parts& b) {
  if (a.size() == 1) return {emit(op, a[0], b[0])};
  const bool is_signed = op == Op::SDiv || op == Op::SRem || op == Op::AShr || op == Op::Slt || op == Op::Sle;
  const Parts result = compute_pair(emit, op, resize(emit, a, 128, is_signed), resize(emit, b, 128, is_signed));
  return is_comparison(op) ? result : resize(emit, result, 64 + a[1].width);
}

Parts resize(Emitter& emit, const Parts& a, unsigned width, bool is_signed) {
  if (width <= 64) return {emit.resize(a[0], width, is_signed)};
  if (a.size() == 2) return {a[0], emit.resize(a[1], width - 64, is_signed)};
  const Operand low = emit.resize(a[0], 64, is_signed);
  return {low, emit.resize(is_signed ? emit(Op::AShr, low, 63) : like(low, 0), width - 64)};
}

std::optional<Parts> integer_intrinsic(Emitter& emit, llvm::Intrinsic::ID intrinsic, const Parts& in) {
  const auto pick = [&](Op less, size_t first) {
    return Parts{emit.select(emit(less, in[0], in[1]), in[first], in[1 - first])};
  };
  switch (intrinsic) {
    case id::smin: return pick(Op::Slt, 0);
    case id::smax: return pick(Op::Slt, 1);
    case id::umin: return pick(Op::Ult, 0);
    case id::umax: return pick(Op::Ult, 1);
    case id::abs: return Parts{emit.select(emit.is_negative(in[0]), emit(Op::Sub, like(in[0], 0), in[0]), in[0])};
    case id::ctpop: return Parts{population(emit, in[0])};
    case id::ctlz: return Parts{leading_zeros(emit, in[0])};
    case id::cttz: return Parts{population(emit, emit(Op::And, emit.invert(in[0]), emit(Op::Sub, in[0], 1)))};
    case id::bswap: return Parts{reverse(emit, in[0], 8)};
    case id::bitreverse: return Parts{reverse(emit, in[0], 1)};
    case id::fshl: return Parts{funnel(emit, in, true)};
    case id::fshr: return Parts{funnel(emit, in, false)};
    case id::sadd_with_overflow: return with_overflow(emit, Op::Add, in, true);
    case id::uadd_with_overflow: return with_overflow(emit, Op::Add, in, false);
    case id::ssub_with_overflow: return with_overflow(emit, Op::Sub, in, true);
    case id::usub_with_overflow: return with_overflow(emit, Op::Sub, in, false);
    case id::smul_with_overflow: return with_overflow(emit, Op::Mul, in, true);
    case id::umul_with_overflow: return with_overflow(emit, Op::Mul, in, false);
    case id::sadd_sat: return Parts{saturating(emit, Op::Add, in, true)};
    case id::uadd_sat: return Parts{saturating(emit, Op::Add, in, false)};
    case id::ssub_sat: return Parts{saturating(emit, Op::Sub, in, true)};
    case id::usub_sat: return Parts{saturating(emit, Op::Sub, in, false)};
    default: return std::nullopt;
  }
}

// Each class is a range of bit patterns.
Operand is_in_class(Emitter& emit, Operand value, FloatFormat format, unsigned classes) {
  const uint64_t sign = uint64_t{1} << (value.width - 1);
  const uint64_t normal = uint64_t{1} << fraction_bits(format);
  const uint64_t infinity = sign - normal;
  const uint64_t quiet = infinity + normal / 2;
  Operand holds = Operand::constant(0, 1);
  const auto allow = [&](unsigned positive, unsigned negative, uint64_t from, uint64_t to) {
    if ((classes & positive) != 0) holds = emit(Op::Or, holds, emit(Op::Ult, emit(Op::Sub, value, from), to - from));
    if ((classes & negative) != 0)
      holds = emit(Op::Or, holds, emit(Op::Ult, emit(Op::Sub, value, sign + from), to - from));
  };
  allow(llvm::fcPosZero, llvm::fcNegZero, 0, 1);
  allow(llvm::fcPosSubnormal, llvm::fcNegSubnormal, 1, normal);
  allow(llvm::fcPosNormal, llvm::fcNegNormal, normal, infinity);
  allow(llvm::fcPosInf, llvm::fcNegInf, infinity, infinity + 1);
  allow(llvm::fcSNan, llvm::fcSNan, infinity + 1, quiet);
  allow(llvm::fcQNan, llvm::fcQNan, quiet, sign);
  return holds;
}

}  // namespace gpubmc::frontend
