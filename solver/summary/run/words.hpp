// Code's pure operations on forms. A register of n bits holds a form that is congruent to its value modulo 2^n, so sums
// and products need no care. Only an operation that reads it as a number asks whether it may have wrapped, and unless
// that is refuted the wrap becomes part of the form.
#pragma once

#include "solver/summary/decide/decider.hpp"

namespace gpubmc::summary {

class Words {
 public:
  Words(Algebra& algebra, Decider& decider) : algebra_(algebra), decider_(decider) {}

  // Of a pure instruction.
  Form apply(const Instruction& instruction, const std::array<Form, 3>& operands);
  Form as_signed(Form value, unsigned width) { return as_number(value, Range::of_signed(width)); }
  Form as_unsigned(Form value, unsigned width) { return as_number(value, Range::of_unsigned(width)); }
  Condition compare(Op op, unsigned width, Form a, Form b);
  Condition truth(Form bit);
  Form bit(Condition condition) { return algebra_.select(condition, {1}, {0}); }
  Condition has_bit(Form mask, Form position);
  // Some function of those of the current coordinates that the marks name.
  Form opaque(uint64_t name, Range range, Marks depends_on);
  // The constants that a form selects among, each with its condition. None if it is anything else.
  std::vector<std::pair<Condition, Int>> cases(Form form);

  // Every result is right wherever this holds.
  Condition guard = kAlways;
  // By their bits in Marks. The last is the counter of the innermost summarised loop.
  std::vector<Form> coordinates = std::vector<Form>(kFirstCounter);
  // The results only serve to guess a summary, so no solver is asked.
  bool is_guessing = false;

 private:
  bool fits(Form value, const Range& range);
  Form as_number(Form value, const Range& range);
  std::optional<Form> exact(Op op, unsigned width, unsigned from, const std::array<Form, 3>& operands);
  Form logic(Op op, Condition a, Condition b);
  std::optional<Form> multiply(Form a, Form b, unsigned width);
  Form divide(Op op, unsigned width, Form a, Form b);
  Form shift(Op op, unsigned width, Form a, Form amount);
  Form bitwise(Op op, unsigned width, Form a, Form b);
  Form masked(Form value, uint64_t mask, unsigned width);
  Form split_address(Op op, Form address, unsigned depth);

  Algebra& algebra_;
  Decider& decider_;
};

}  // namespace gpubmc::summary
