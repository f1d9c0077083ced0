// Ranges and known low bits. A range is computed over the integers and given up if it does not fit the width.
#include <algorithm>
#include <bit>

#include "encoder/terms/term.hpp"

namespace gpubmc::encoder {
namespace {

__extension__ using Wide = __int128;

constexpr size_t kMaxConjuncts = 32;
constexpr unsigned kMaxNarrowingDepth = 4;

struct Range {
  Wide low;
  Wide high;
};

Range signed_range(const Facts& facts) { return {facts.low, facts.high}; }

Range unsigned_range(const Facts& facts, unsigned width) {
  const Wide modulus = Wide{1} << width;
  if (facts.low >= 0) return {facts.low, facts.high};
  return facts.high < 0 ? Range{facts.low + modulus, facts.high + modulus} : Range{0, modulus - 1};
}

// A range that wraps as a whole is still a range.
Facts fit(Range range, unsigned width) {
  const Facts any = Facts::any(width);
  const Wide low = to_signed(static_cast<uint64_t>(range.low), width);
  if (range.high - range.low > any.high - low) return any;
  return {static_cast<int64_t>(low), static_cast<int64_t>(low + (range.high - range.low))};
}

Facts with_bits(Facts facts, uint64_t bits, unsigned known, unsigned width) {
  facts.known = static_cast<uint8_t>(std::min(known, width));
  facts.bits = bits & mask_of(facts.known);
  return facts;
}

Facts shifted(const Facts& base, uint64_t amount, unsigned width) {
  if (amount == 0) return base;
  const int64_t addend = to_signed(amount, width);
  return with_bits(fit({Wide{base.low} + addend, Wide{base.high} + addend}, width), base.bits + amount, base.known,
                   width);
}

// If nothing is left the guard cannot hold, and any answer is right.
Facts within(Facts facts, Range range) {
  if (range.low > range.high || range.low > facts.high || range.high < facts.low) return facts;
  facts.low = static_cast<int64_t>(std::max<Wide>(facts.low, range.low));
  facts.high = static_cast<int64_t>(std::min<Wide>(facts.high, range.high));
  return facts;
}

Facts product(const Facts& a, const Facts& b, unsigned width) {
  const auto [low, high] =
      std::minmax({Wide{a.low} * b.low, Wide{a.low} * b.high, Wide{a.high} * b.low, Wide{a.high} * b.high});
  const Facts range = high / 2 - low / 2 > Wide{UINT64_MAX} ? Facts::any(width) : fit({low, high}, width);
  return with_bits(range, a.bits * b.bits, std::min(a.known + b.trailing_zeros(), b.known + a.trailing_zeros()), width);
}

Facts conjunction(const Facts& a, const Facts& b, unsigned width) {
  const Wide high = std::min(unsigned_range(a, width).high, unsigned_range(b, width).high);
  const unsigned known = std::max<unsigned>({std::min(a.known, b.known), a.trailing_zeros(), b.trailing_zeros()});
  return with_bits(fit({0, high}, width), a.bits & b.bits, known, width);
}

Facts disjunction(Op op, const Facts& a, const Facts& b, unsigned width) {
  const auto high = static_cast<uint64_t>(std::max(unsigned_range(a, width).high, unsigned_range(b, width).high));
  const Facts range = fit({0, mask_of(static_cast<unsigned>(std::bit_width(high)))}, width);
  return with_bits(range, op == Op::Or ? a.bits | b.bits : a.bits ^ b.bits, std::min(a.known, b.known), width);
}

Facts quotient(Op op, const Facts& a, const Facts& b, unsigned width) {
  const bool is_signed = op == Op::SDiv || op == Op::SRem;
  const Range x = is_signed ? signed_range(a) : unsigned_range(a, width);
  const Range y = is_signed ? signed_range(b) : unsigned_range(b, width);
  if (y.low <= 0) return op == Op::URem ? fit({0, x.high}, width) : Facts::any(width);
  if (op == Op::UDiv || op == Op::SDiv) {
    return fit({x.low / (x.low < 0 ? y.low : y.high), x.high / (x.high < 0 ? y.high : y.low)}, width);
  }
  return fit({std::clamp<Wide>(x.low, 1 - y.high, 0), std::clamp<Wide>(x.high, 0, y.high - 1)}, width);
}

Facts shifted_right(Range range, const Facts& value, const Facts& amount, unsigned width) {
  if (amount.low != amount.high || amount.low < 0 || amount.low >= width) {
    return fit({std::min<Wide>(range.low, 0), std::max<Wide>(range.high, 0)}, width);
  }
  const auto by = static_cast<unsigned>(amount.low);
  return with_bits(fit({range.low >> by, range.high >> by}, width), value.bits >> by,
                   value.known > by ? value.known - by : 0, width);
}

Facts operation(const TermNode& node, const Facts& a, const Facts& b, const Facts& c) {
  const unsigned width = node.width;
  switch (node.op) {
    case Op::Add:
      return with_bits(fit({Wide{a.low} + b.low, Wide{a.high} + b.high}, width), a.bits + b.bits,
                       std::min(a.known, b.known), width);
    case Op::Sub:
      return with_bits(fit({Wide{a.low} - b.high, Wide{a.high} - b.low}, width), a.bits - b.bits,
                       std::min(a.known, b.known), width);
    case Op::Mul: return product(a, b, width);
    case Op::And: return conjunction(a, b, width);
    case Op::Or:
    case Op::Xor: return disjunction(node.op, a, b, width);
    case Op::UDiv:
    case Op::SDiv:
    case Op::URem:
    case Op::SRem: return quotient(node.op, a, b, width);
    case Op::LShr: return shifted_right(unsigned_range(a, width), a, b, width);
    case Op::AShr: return shifted_right(signed_range(a), a, b, width);
    case Op::ZExt: return with_bits(fit(unsigned_range(a, node.arguments[0].width), width), a.bits, a.known, width);
    case Op::SExt: return a;
    case Op::Select: {
      const auto agreed = static_cast<unsigned>(std::countr_zero(b.bits ^ c.bits));
      return with_bits({std::min(b.low, c.low), std::max(b.high, c.high)}, b.bits,
                       std::min<unsigned>({b.known, c.known, agreed}), width);
    }
    default: return Facts::any(width);
  }
}

}  // namespace

unsigned Facts::trailing_zeros() const { return std::min<unsigned>(known, std::countr_zero(bits)); }

Facts Terms::facts(Term term) const {
  if (!term.exists()) return {};
  const int64_t addend = to_signed(term.addend, term.width);
  if (term.is_constant()) return {addend, addend, term.addend, term.width};
  return shifted((*this)[term].facts, term.addend, term.width);
}

Facts Terms::facts(Term term, Term guard) const {
  if (term.is_constant() || guard.is_constant()) return facts(term);
  std::vector<Term> comparisons;
  std::vector<Term> open{guard};
  for (size_t steps = 0; !open.empty() && steps < kMaxConjuncts; ++steps) {
    const Term next = open.back();
    open.pop_back();
    if (const TermNode* conjunction = match(next, Op::And)) {
      open.insert(open.end(), {conjunction->arguments[0], conjunction->arguments[1]});
    } else if ((*this)[next].is(Op::Slt) || (*this)[next].is(Op::Ult)) {
      comparisons.push_back(next);
    }
  }
  return comparisons.empty() ? facts(term) : narrowed(term, comparisons, kMaxNarrowingDepth);
}

Facts Terms::narrowed(Term term, std::span<const Term> comparisons, unsigned depth) const {
  if (term.is_constant() || term.width == 1) return facts(term);
  const TermNode& node = (*this)[term];
  Facts base = node.facts;
  if (depth > 0 && node.kind == TermNode::Kind::Operation) {
    const auto part = [&](size_t at) { return narrowed(node.arguments[at], comparisons, depth - 1); };
    base = within(base, signed_range(operation(node, part(0), part(1), part(2))));
  }
  for (const Term comparison : comparisons) {
    const TermNode& less = (*this)[comparison];
    for (size_t side = 0; side < 2; ++side) {
      const Term own = less.arguments[side];
      if (own.node != term.node) continue;
      const Facts mine = shifted(base, own.addend, own.width);
      const Facts other = facts(less.arguments[1 - side]);
      const bool holds = comparison.addend == 0;
      const bool is_smaller = holds == (side == 0);
      const bool is_unsigned = less.op == Op::Ult;
      if (is_unsigned && (other.low < 0 || (!is_smaller && mine.low < 0))) continue;
      const Range bound = is_smaller ? Range{is_unsigned ? 0 : mine.low, Wide{other.high} - (holds ? 1 : 0)}
                                     : Range{Wide{other.low} + (holds ? 1 : 0), mine.high};
      base = within(base, signed_range(shifted(within(mine, bound), 0 - own.addend, own.width)));
    }
  }
  return shifted(base, term.addend, term.width);
}

Facts Terms::infer(const TermNode& node) const {
  const unsigned width = node.width;
  if (width == 1 && node.kind != TermNode::Kind::Variable) return Facts::any(1);
  const Facts a = facts(node.arguments[0]);
  const Facts b = facts(node.arguments[1]);
  switch (node.kind) {
    case TermNode::Kind::Operation: return operation(node, a, b, facts(node.arguments[2]));
    case TermNode::Kind::Variable: return fit({0, node.arguments[0].addend}, width);
    case TermNode::Kind::Initial:
      return node.reads_pattern() ? fit({0, node.arguments[1].addend}, width) : Facts::any(width);
    case TermNode::Kind::Extract: {
      const unsigned from = node.payload;
      return with_bits(fit({a.low >> from, a.high >> from}, width), a.bits >> from, a.known > from ? a.known - from : 0,
                       width);
    }
    case TermNode::Kind::Concat: {
      const Wide unit = Wide{1} << node.arguments[1].width;
      const Range low = unsigned_range(b, node.arguments[1].width);
      return with_bits(fit({a.low * unit + low.low, a.high * unit + low.high}, width), b.bits, b.known, width);
    }
    default: return Facts::any(width);
  }
}

}  // namespace gpubmc::encoder
