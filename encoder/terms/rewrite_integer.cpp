// Integer operations, simplified as they are built.
#include <algorithm>
#include <bit>

#include "encoder/terms/term.hpp"

namespace gpubmc::encoder {
namespace {

constexpr int64_t kOffsetLimit = int64_t{1} << (kOffsetBits - 1);

Term like(Term term, uint64_t value) { return Term::constant(value, term.width); }

}  // namespace

// Moves an operation inside a choice between constants, where it folds.
std::optional<Term> Terms::distribute(Term choice, const std::function<Term(Term)>& map) {
  if (choice.is_constant() || !(*this)[choice].is(Op::Select)) return std::nullopt;
  const auto [condition, then, otherwise] = (*this)[choice].arguments;
  if (!then.is_constant() || !otherwise.is_constant()) return std::nullopt;
  return select(condition, map(then.plus(choice.addend)), map(otherwise.plus(choice.addend)));
}

Term Terms::add(Term a, Term b) {
  if (a.is_constant()) return b.plus(a.addend);
  if (b.is_constant()) return a.plus(b.addend);
  if (a.node > b.node) std::swap(a, b);
  if (a.width == 1 && a.node == b.node) return like(a, a.addend + b.addend);
  return make(a.width == 1 ? Op::Xor : Op::Add, a.width, a.base(), b.base()).plus(a.addend + b.addend);
}

Term Terms::multiply(Term a, Term b) {
  if (a.node < b.node) std::swap(a, b);
  if (a.width == 1) return both(a, b);
  if (!b.is_constant()) return make(Op::Mul, a.width, a, b);
  if (b.addend <= 1) return b.addend == 0 ? b : a;
  const uint64_t addend = a.addend * b.addend;
  const TermNode* inner = match(a.base(), Op::Mul);
  if (inner != nullptr && inner->arguments[1].is_constant()) {
    return multiply(inner->arguments[0], like(b, inner->arguments[1].addend * b.addend)).plus(addend);
  }
  return make(Op::Mul, a.width, a.base(), b).plus(addend);
}

Term Terms::divide(Op op, Term a, Term b) {
  const Facts x = facts(a);
  const Facts y = facts(b);
  const bool is_remainder = op == Op::URem || op == Op::SRem;
  if (x.low >= 0 && y.low > 0) {
    if (x.high < y.low) return is_remainder ? a : like(a, 0);
    op = is_remainder ? Op::URem : Op::UDiv;
  }
  if ((op == Op::UDiv || op == Op::URem) && b.is_constant() && std::has_single_bit(b.addend)) {
    return is_remainder ? bitwise(Op::And, a, b.plus(UINT64_MAX))
                        : shift(Op::LShr, a, like(b, std::countr_zero(b.addend)));
  }
  return make(op, a.width, a, b);
}

Term Terms::bitwise(Op op, Term a, Term b) {
  if (a.width == 1) {
    if (op == Op::Xor) return add(a, b);
    return op == Op::And ? both(a, b) : either(a, b);
  }
  if (a < b) std::swap(a, b);
  if (a.is_constant()) std::swap(a, b);
  if (a == b) return op == Op::Xor ? like(a, 0) : a;
  if (b.is_constant()) {
    if (b.addend == 0) return op == Op::And ? b : a;
    const Facts x = facts(a);
    const uint64_t used =
        mask_of(x.low >= 0 ? static_cast<unsigned>(std::bit_width(static_cast<uint64_t>(x.high))) : a.width);
    const uint64_t possible = used & (x.bits | ~mask_of(x.known));
    if (op == Op::And && (possible & ~b.addend) == 0) return a;
    if (op == Op::And && (b.addend & ~mask_of(x.known)) == 0) return like(a, x.bits & b.addend);
    if ((possible & b.addend) == 0) return op == Op::And ? like(a, 0) : a.plus(b.addend);
  }
  return make(op, a.width, a, b);
}

Term Terms::shift(Op op, Term a, Term b) {
  if (b.is_constant()) {
    if (b.addend == 0) return a;
    if (b.addend >= a.width && op != Op::AShr) return like(a, 0);
    if (op == Op::Shl) return multiply(a, like(a, uint64_t{1} << b.addend));
  }
  return make(op, a.width, a, b);
}

Term Terms::equal(Term a, Term b) {
  if (a.node == b.node) return truth(a.addend == b.addend);
  if (a.width == 1) return !add(a, b);
  const Facts x = facts(a);
  const Facts y = facts(b);
  if (x.high < y.low || y.high < x.low || ((x.bits ^ y.bits) & mask_of(std::min(x.known, y.known))) != 0) return kFalse;
  if (a.node < b.node) std::swap(a, b);
  b = b.plus(0 - a.addend);
  a = a.base();
  if (b.is_constant()) {
    if (const auto folded = distribute(a, [&](Term arm) { return equal(arm, b); })) return *folded;
    const TermNode& node = (*this)[a];
    if (node.is(Op::ZExt) || node.is(Op::SExt)) {
      const Term narrow = like(node.arguments[0], b.addend);
      return apply(node.op, b.width, narrow) == b ? equal(node.arguments[0], narrow) : kFalse;
    }
  }
  return make(Op::Eq, 1, a, b);
}

Term Terms::less(Op op, Term a, Term b) {
  if (a == b) return kFalse;
  const Facts x = facts(a);
  const Facts y = facts(b);
  const auto one_sign = [](const Facts& f) { return (f.low < 0) == (f.high < 0); };
  if (op == Op::Slt || (one_sign(x) && one_sign(y))) {
    if (op == Op::Ult && (x.low < 0) != (y.low < 0)) return truth(y.low < 0);
    if (x.high < y.low) return kTrue;
    if (x.low >= y.high) return kFalse;
  }
  if (op == Op::Ult && (b == like(b, 0) || a == like(a, UINT64_MAX))) return kFalse;
  if (op == Op::Ult && a == like(a, 0)) return !equal(a, b);
  return make(op, 1, a, b);
}

Term Terms::extend(Op op, Term a, unsigned width) {
  if (a.width == width) return a;
  if (a.width == 1) return select(a, apply(op, width, kTrue), Term::constant(0, width));
  const Facts whole = facts(a);
  if (whole.low >= 0) op = Op::ZExt;
  const Facts base = facts(a.base());
  // If the sum does not wrap, the constant can stay outside.
  const int64_t addend = to_signed(a.addend, a.width);
  const Facts any = Facts::any(a.width);
  const bool wraps = addend > 0 ? base.high > any.high - addend : base.low < any.low - addend;
  if (a.addend != 0 && !wraps && (op == Op::SExt || whole.low >= 0)) {
    return extend(Op::SExt, a.base(), width).plus(static_cast<uint64_t>(addend));
  }
  if (const TermNode* inner = match(a, op)) return extend(op, inner->arguments[0], width);
  return make(op, width, a);
}

Term Terms::extract(Term term, unsigned from, unsigned width) {
  if (term.is_constant()) return Term::constant(term.addend >> from, width);
  if (width == term.width) return term;
  const TermNode& node = (*this)[term];
  const bool is_extension = node.is(Op::ZExt) || node.is(Op::SExt);
  if (from == 0 && term.addend != 0 && is_extension) return extract(term.base(), 0, width).plus(term.addend);
  const auto [a, b, c] = node.arguments;
  if (term.addend == 0 && node.kind == TermNode::Kind::Extract) return extract(a, node.payload + from, width);
  if (term.addend == 0 && node.kind == TermNode::Kind::Concat) {
    if (from >= b.width) return extract(a, from - b.width, width);
    if (from + width <= b.width) return extract(b, from, width);
  }
  if (term.addend == 0 && is_extension) {
    if (from + width <= a.width) return extract(a, from, width);
    if (from == 0) return extend(node.op, a, width);
  }
  return make({TermNode::Kind::Extract, Op::Move, static_cast<uint8_t>(width), from, {term}});
}

Term Terms::concat(Term high, Term low) {
  const unsigned width = high.width + low.width;
  if (high.is_constant() && low.is_constant()) return Term::constant(high.addend << low.width | low.addend, width);
  const auto is_part = [&](Term t) {
    return !t.is_constant() && t.addend == 0 && (*this)[t].kind == TermNode::Kind::Extract;
  };
  if (is_part(high)) {
    // The lower part may have been simplified, so build it again to recognise it.
    const Term whole = (*this)[high].arguments[0];
    const unsigned from = (*this)[high].payload;
    if (from >= low.width && extract(whole, from - low.width, low.width) == low)
      return extract(whole, from - low.width, width);
  }
  if (high == like(high, 0)) return extend(Op::ZExt, low, width);
  return make({TermNode::Kind::Concat, Op::Move, static_cast<uint8_t>(width), 0, {high, low}});
}

// An address keeps its object in sight through memory and through integer arithmetic that stays near it.
Term Terms::split_address(Op op, Term address) {
  const unsigned width = op == Op::ObjectOf ? kObjectWidth : 64;
  const TermNode& node = (*this)[address];
  if (node.is(Op::Address) && address.addend == 0 && facts(node.arguments[0]).low >= 0 &&
      facts(node.arguments[0]).high < kMaxObjects) {
    if (op == Op::ObjectOf) return node.arguments[0];
    // In the null object an address is its offset. The cut shows the range of that.
    const Term kept = apply(Op::Address, 64, Term::constant(0, kObjectWidth), node.arguments[1]);
    return extend(Op::SExt, extract(kept, 0, kOffsetBits), 64);
  }
  const Facts range = facts(address);
  const uint64_t object = object_of(static_cast<uint64_t>(range.low));
  if (object == object_of(static_cast<uint64_t>(range.high)) && range.high / 2 - range.low / 2 <= kOffsetLimit) {
    return op == Op::ObjectOf ? Term::constant(object, width) : address.plus(0 - (object << kOffsetBits));
  }
  if (node.is(Op::Select)) {
    const Term key = make(op, width, address);
    if (const auto known = split_.find(key); known != split_.end()) return known->second;
    const auto [condition, then, otherwise] = node.arguments;
    return split_[key] = select(condition, apply(op, width, then.plus(address.addend)),
                                apply(op, width, otherwise.plus(address.addend)));
  }
  const Term offset = extend(Op::SExt, extract(address, 0, kOffsetBits), 64);
  if (op == Op::OffsetOf) return offset;
  return extend(Op::ZExt, extract(address.plus(kOffsetLimit), kOffsetBits, 64 - kOffsetBits), width);
}

Term Terms::apply(Op op, unsigned width, Term a, Term b, Term c) {
  if (a.is_constant() && b.is_constant() && c.is_constant()) {
    return Term::constant(evaluate(op, width, a.width, a.addend, b.addend, c.addend), width);
  }
  if (op != Op::Select && op != Op::Add && b.is_constant()) {
    if (const auto folded = distribute(a, [&](Term arm) { return apply(op, width, arm, b); })) return *folded;
  }
  switch (op) {
    case Op::Add: return add(a, b);
    case Op::Sub:
      if (a.node == b.node) return like(a, a.addend - b.addend);
      if (b.is_constant() || width == 1) return width == 1 ? add(a, b) : a.plus(0 - b.addend);
      return make(op, width, a.base(), b.base()).plus(a.addend - b.addend);
    case Op::Mul: return multiply(a, b);
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise(op, a, b);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return shift(op, a, b);
    case Op::Eq: return equal(a, b);
    case Op::Ne: return !equal(a, b);
    case Op::Ult:
    case Op::Slt: return less(op, a, b);
    case Op::Ule: return !less(Op::Ult, b, a);
    case Op::Sle: return !less(Op::Slt, b, a);
    case Op::ZExt:
    case Op::SExt: return extend(op, a, width);
    case Op::Trunc: return extract(a, 0, width);
    case Op::Move: return a;
    case Op::Select: return select(a, b, c);
    case Op::Popcount: return count_ones(a);
    case Op::Address: {
      const Facts offset = facts(b);
      const bool is_near = offset.low >= -kOffsetLimit && offset.high < kOffsetLimit;
      return a.is_constant() && is_near ? b.plus(a.addend << kOffsetBits) : make(op, width, a, b);
    }
    case Op::ObjectOf:
    case Op::OffsetOf: return split_address(op, a);
    default: return divide(op, a, b);
  }
}

// By adding neighbouring runs of bits, which double in length.
Term Terms::count_ones(Term bits) {
  for (unsigned run = 1; run < bits.width; run *= 2) {
    const Term mask = like(bits, UINT64_MAX / ((uint64_t{1} << run) + 1));
    bits = add(bitwise(Op::And, bits, mask), bitwise(Op::And, shift(Op::LShr, bits, like(bits, run)), mask));
  }
  return bits;
}

Term Terms::updated(const Instruction& update, Term old, Term operand) {
  const Term zero = like(old, 0);
  switch (update.update) {
    case Update::Exchange: return operand;
    case Update::Add: return apply(Op::Add, old, operand);
    case Update::Sub: return apply(Op::Sub, old, operand);
    case Update::And: return apply(Op::And, old, operand);
    case Update::Or: return apply(Op::Or, old, operand);
    case Update::Xor: return apply(Op::Xor, old, operand);
    case Update::Nand: return apply(Op::Xor, apply(Op::And, old, operand), like(old, UINT64_MAX));
    case Update::SMin: return select(apply(Op::Slt, old, operand), old, operand);
    case Update::SMax: return select(apply(Op::Slt, old, operand), operand, old);
    case Update::UMin: return select(apply(Op::Ult, old, operand), old, operand);
    case Update::UMax: return select(apply(Op::Ult, old, operand), operand, old);
    case Update::Inc: return select(apply(Op::Ult, old, operand), old.plus(1), zero);
    case Update::Dec:
      return select(either(equal(old, zero), apply(Op::Ult, operand, old)), operand, old.plus(UINT64_MAX));
    case Update::Phase: return stepped(old, operand);
    case Update::Float: break;
  }
  return floating(update.floating, old.width, std::array{old, operand});
}

}  // namespace gpubmc::encoder
