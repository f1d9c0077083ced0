// core/ir/phases.hpp's after_step and passes, on terms.
#include <bit>

#include "encoder/terms/term.hpp"

namespace gpubmc::encoder {

Term Terms::passes(const Instruction& test, Term word, Term phase) {
  const auto bits = static_cast<unsigned>(std::bit_width(tested_bits(test.access.barrier_use)));
  return !equal(extract(word, phase_word::kPhase.from, bits), extract(phase, 0, bits));
}

Term Terms::stepped(Term word, Term step) {
  using namespace phase_word;
  if (word.is_constant() && step.is_constant()) return Term::constant(after_step(word.addend, step.addend), 64);
  const auto field = [&](Term whole, BitField part) { return extract(whole, part.from, part.width); };
  const auto is_zero = [&](Term value) { return equal(value, Term::constant(0, value.width)); };
  const auto unless = [&](Term condition, Term value) {
    return select(condition, Term::constant(0, value.width), value);
  };

  const Term count = field(step, phase_step::kFreshCount);
  const Term is_fresh = both(!is_zero(count), is_zero(word));
  const Term arrivals = field(step, phase_step::kArrivals);
  const Term phase = field(word, kPhase);
  const Term has_arrived =
      both(field(step, phase_step::kIsLate), equal(extract(phase, 0, 1), field(step, phase_step::kArrivedIn)));
  const Term expected = apply(Op::Sub, select(is_fresh, count, field(word, kExpected)),
                              unless(!field(step, phase_step::kDrops), arrivals));
  const Term raised = apply(Op::Add, select(is_fresh, count, field(word, kPending)),
                            resize(field(step, phase_step::kIncrements), kPending.width));
  const Term pending = apply(Op::Sub, raised, unless(has_arrived, arrivals));
  const Term bytes = apply(Op::Add, field(word, kBytes), field(step, phase_step::kBytes));
  const Term completes = both(is_zero(pending), is_zero(bytes));
  const Term tag = select(is_fresh, Term::constant(1, kTag.width), field(word, kTag));
  const Term counts = concat(expected, select(completes, expected, pending));
  return concat(concat(concat(tag, select(completes, phase.plus(1), phase)), bytes), counts);
}

}  // namespace gpubmc::encoder
