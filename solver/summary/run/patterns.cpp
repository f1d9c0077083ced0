#include "solver/summary/run/patterns.hpp"

namespace gpubmc::summary {
namespace {

// The element that has the byte at this offset.
Form element_at(Algebra& algebra, ObjectId object, const Pattern& pattern, Form offset) {
  const Form element = algebra.floor(offset, {pattern.size});
  Form ordinal;
  if (pattern.kind == Pattern::Kind::Iota) {
    ordinal = element;
  } else if (!pattern.is_fixed()) {
    std::vector<Form> arguments{algebra.scale(element, pattern.size), Form{}};
    if (pattern.kind == Pattern::Kind::Distinct) arguments.push_back({(Int{pattern.span} + 1) * pattern.size});
    ordinal = algebra.leaf(Atom::Kind::Contents, uint64_t{index(object)} << 8 | pattern.size, {0, pattern.span},
                           std::move(arguments), kData);
  }
  const Form value = ordinal + to_signed(pattern.low, 8 * pattern.size);
  if (pattern.gap == 0) return value;
  return algebra.select(algebra.at_most(ordinal, {pattern.before_gap}), value, value + pattern.gap);
}

}  // namespace

Form read_pattern(Algebra& algebra, ObjectId object, const Pattern& pattern, Form offset, unsigned size) {
  // In the largest pieces that are known to lie within one element each.
  unsigned piece = pattern.size;
  while (size % piece != 0 || algebra.modulo(offset, {piece}) != Form{}) piece /= 2;
  if (piece == size && piece == pattern.size) return element_at(algebra, object, pattern, offset);
  Form sum;
  for (unsigned at = 0; at < size; at += piece) {
    const Form element = element_at(algebra, object, pattern, offset + at);
    const Form within = algebra.modulo(offset + at, {pattern.size});
    Form part;
    for (unsigned from = 0; from < pattern.size; from += piece) {
      const Form bytes = algebra.modulo(algebra.floor(element, {power_of_two(8 * from)}), {power_of_two(8 * piece)});
      part = from == 0 ? bytes : algebra.select(algebra.equal(within, {from}), bytes, part);
    }
    sum = algebra.add(sum, part, power_of_two(8 * at));
  }
  return algebra.reduce(sum, 8 * size);
}

}  // namespace gpubmc::summary
