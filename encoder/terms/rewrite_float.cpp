// Floating point. Comparisons are exact; any other operation on a symbolic operand is an uninterpreted function.
#include <algorithm>

#include "encoder/terms/term.hpp"

namespace gpubmc::encoder {

FloatOperation TermNode::floating() const {
  return {static_cast<FloatOp>(payload & 0xff), static_cast<FloatFormat>(payload >> 8 & 0xff),
          static_cast<FloatFormat>(payload >> 16 & 0xff), static_cast<Rounding>(payload >> 24)};
}

Term Terms::compare_floats(FloatOperation operation, Term a, Term b) {
  const unsigned bits = a.width - 1;
  const Term infinity = Term::constant(~mask_of(fraction_bits(operation.format)), bits);
  const auto magnitude = [&](Term x) { return extract(x, 0, bits); };
  const Term unordered = either(apply(Op::Ult, infinity, magnitude(a)), apply(Op::Ult, infinity, magnitude(b)));
  if (operation.op == FloatOp::Unordered) return unordered;
  // In two's complement the numbers are in order, and the two zeros are one.
  const auto rank = [&](Term x) {
    const Term size = resize(magnitude(x), x.width);
    return select(extract(x, bits, 1), apply(Op::Sub, Term::constant(0, x.width), size), size);
  };
  return both(!unordered, apply(operation.op == FloatOp::Less ? Op::Slt : Op::Eq, rank(a), rank(b)));
}

Term Terms::floating(FloatOperation operation, unsigned width, std::span<const Term> operands) {
  std::array<Term, 3> in{};
  std::ranges::copy(operands, in.begin());
  if (std::ranges::all_of(in, &Term::is_constant)) {
    const std::array bits{in[0].addend, in[1].addend, in[2].addend};
    return Term::constant(evaluate(operation, width, std::span(bits).first(operands.size())), width);
  }
  if (operation.op <= FloatOp::Unordered) return compare_floats(operation, in[0], in[1]);
  if (std::ranges::count_if(in, &Term::is_constant) == 2) {
    Term& symbolic = *std::ranges::find_if_not(in, &Term::is_constant);
    const auto on_arm = [&](Term arm) {
      symbolic = arm;
      return floating(operation, width, std::span(in).first(operands.size()));
    };
    if (const auto folded = distribute(symbolic, on_arm)) return *folded;
  }
  const uint32_t which = static_cast<uint32_t>(operation.op) | static_cast<uint32_t>(operation.format) << 8 |
                         static_cast<uint32_t>(operation.target) << 16 |
                         static_cast<uint32_t>(operation.rounding) << 24;
  return make({TermNode::Kind::Operation, Op::Float, static_cast<uint8_t>(width), which, in});
}

}  // namespace gpubmc::encoder
