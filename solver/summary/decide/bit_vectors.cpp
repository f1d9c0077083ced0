#include "solver/summary/decide/bit_vectors.hpp"

#include "encoder/formula/formula.hpp"

namespace gpubmc::summary {
namespace {

using encoder::Term;

constexpr double kSeconds = 3;
constexpr unsigned kMaxLemmas = 16;

struct TooWide {};

bool is_power_of_two(Form form) { return form.is_constant() && (form.constant & (form.constant - 1)) == 0; }

// Each value is a signed term, just wide enough for its range. Sums and products may wrap on the way.
class Translator {
 public:
  Translator(Algebra& algebra, encoder::Formula& formula) : algebra_(algebra), formula_(formula) {}

  Term operator()(Condition condition) {
    if (condition.is_constant()) return encoder::truth(condition == kAlways);
    if (condition.bits % 2 != 0) return !(*this)(!condition);
    if (const auto known = conditions_.find(condition); known != conditions_.end()) return known->second;
    const auto [literal, then, otherwise] = algebra_.decision(condition);
    const Form test = algebra_.form_of(literal);
    const unsigned width = width_for(algebra_.range(test));
    const Term holds = terms_.apply(Op::Sle, constant(0, width), value(test, width));
    const Term high = (*this)(then);
    return conditions_[condition] = terms_.select(holds, high, (*this)(otherwise));
  }

  // Gives each count of bits its definition, and says whether there was any to give.
  bool define_counts() {
    for (const auto& [bits, count] : counts_)
      formula_.add({terms_.equal(count, terms_.apply(Op::Popcount, bits.width, bits))});
    return !std::exchange(counts_, {}).empty();
  }

  Point point(encoder::Valuation& model) const {
    Point result(algebra_);
    for (const auto& [id, term] : atoms_) {
      if (algebra_[id].is_leaf()) result.assign(id, to_signed(model[term], term.width));
    }
    return result;
  }

 private:
  struct Count {
    Term bits;
    Term count;
  };

  static unsigned width_for(const Range& range) {
    const unsigned width = 1 + bits_in(std::max(-range.low - 1, range.high));
    if (width > 64) throw TooWide{};
    return std::max(width, 2U);
  }

  static Term constant(Int number, unsigned width) { return Term::constant(static_cast<uint64_t>(number), width); }

  Term resized(Term term, unsigned width) {
    return term.width == width ? term : terms_.apply(width < term.width ? Op::Trunc : Op::SExt, width, term);
  }

  // Modulo 2 to the `width`.
  Term value(Form form, unsigned width) {
    Term sum = constant(form.constant, width);
    for (const auto& [atom, factor] : algebra_.summands(form)) {
      const Term multiple = terms_.apply(Op::Mul, resized(value(atom), width), constant(magnitude(factor), width));
      sum = terms_.apply(factor < 0 ? Op::Sub : Op::Add, sum, multiple);
    }
    return sum;
  }

  Term value(AtomId id) {
    if (const auto known = atoms_.find(id); known != atoms_.end()) return known->second;
    const Atom& atom = algebra_[id];
    const unsigned width = width_for(atom.range);
    return atoms_[id] = resized(build(atom, width), width);
  }

  Term build(const Atom& atom, unsigned width) {
    if (atom.is_leaf())
      return terms_.variable(width, static_cast<uint64_t>(atom.range.high - atom.range.low))
          .plus(static_cast<uint64_t>(atom.range.low));
    if (atom.kind == Atom::Kind::Floor || atom.kind == Atom::Kind::Modulo) return quotient(atom);
    if (atom.kind == Atom::Kind::Select) {
      const Term condition = (*this)(atom.condition);
      const Term then = value(atom.arguments[0], width);
      return terms_.select(condition, then, value(atom.arguments[1], width));
    }
    if (atom.kind == Atom::Kind::Operation) {
      if (atom.op() == Op::Popcount)
        return count_of(unshifted(atom.arguments[0], constant(-1, atom.width())), width,
                        static_cast<uint64_t>(atom.range.high));
      const Term first = value(atom.arguments[0], atom.width());
      return terms_.resize(terms_.apply(atom.op(), first, value(atom.arguments[1], atom.width())), width);
    }
    Term product = constant(1, width);
    for (const Form factor : atom.arguments) product = terms_.apply(Op::Mul, product, value(factor, width));
    return product;
  }

  // The form's bits under the mask, where they were before any shift.
  Term unshifted(Form form, Term mask) {
    const Atom* atom = algebra_.as_atom(form);
    const bool is_operation = atom != nullptr && atom->kind == Atom::Kind::Operation && atom->width() == mask.width;
    if (is_operation && (atom->op() == Op::LShr || atom->op() == Op::Shl)) {
      const Op back = atom->op() == Op::Shl ? Op::LShr : Op::Shl;
      return unshifted(atom->arguments[0], terms_.apply(back, mask, value(atom->arguments[1], mask.width)));
    }
    if (atom != nullptr && atom->kind == Atom::Kind::Floor && is_power_of_two(atom->arguments[1]) &&
        Range::of_unsigned(mask.width).contains(algebra_.range(atom->arguments[0])))
      return unshifted(atom->arguments[0],
                       terms_.apply(Op::Mul, mask, constant(atom->arguments[1].constant, mask.width)));
    return terms_.apply(Op::And, value(form, mask.width), mask);
  }

  // A solver takes long to find that a subset has fewer members, so it is told that, and at first no more.
  Term count_of(Term bits, unsigned width, uint64_t most) {
    const Term count = terms_.variable(bits.width, most);
    const auto relate = [&](const Count& part, const Count& whole) {
      const Term is_part = terms_.equal(terms_.apply(Op::And, part.bits, whole.bits), part.bits);
      formula_.add({!is_part, terms_.apply(Op::Ule, part.count, whole.count)});
      formula_.add({!is_part, terms_.equal(part.bits, whole.bits), !terms_.equal(part.count, whole.count)});
    };
    relate({constant(0, bits.width), constant(0, bits.width)}, {bits, count});
    for (const Count& other : counts_) {
      if (other.bits.width != bits.width) continue;
      relate(other, {bits, count});
      relate({bits, count}, other);
    }
    counts_.push_back({bits, count});
    return terms_.resize(count, width);
  }

  Term quotient(const Atom& atom) {
    const Range above = algebra_.range(atom.arguments[0]);
    const Form by = atom.arguments[1];
    const bool is_floor = atom.kind == Atom::Kind::Floor;
    if (is_power_of_two(by)) {
      const unsigned shift = bits_in(by.constant) - 1;
      if (!is_floor) return terms_.resize(value(atom.arguments[0], shift), shift + 1);
      const unsigned width = width_for(above.hull({0, by.constant}));
      return terms_.apply(Op::AShr, value(atom.arguments[0], width), constant(shift, width));
    }
    const unsigned width = width_for(above.hull(algebra_.range(by)));
    const Term dividend = value(atom.arguments[0], width);
    const Term divisor = value(by, width);
    // Of a negative a, the floor of a / b is -1 - (-1 - a) / b.
    const Term is_negative = above.low >= 0 ? encoder::kFalse : terms_.apply(Op::Slt, dividend, constant(0, width));
    const auto mirrored = [&](Term term, Term around) {
      return terms_.select(is_negative, terms_.apply(Op::Sub, around, term), term);
    };
    const Term result = terms_.apply(is_floor ? Op::UDiv : Op::URem, mirrored(dividend, constant(-1, width)), divisor);
    return mirrored(result, is_floor ? constant(-1, width) : divisor.plus(UINT64_MAX));
  }

  Algebra& algebra_;
  encoder::Formula& formula_;
  encoder::Terms& terms_ = formula_.terms();
  std::vector<Count> counts_;
  std::map<AtomId, Term> atoms_;
  std::map<Condition, Term> conditions_;
};

}  // namespace

Decision decide_as_bit_vectors(Algebra& algebra, Context& context, const Conjunction& conditions) {
  ++context.stats.counts["summary queries as bit-vectors"];
  const Budget budget(kSeconds, std::nullopt, &context.budget);
  Context own{context.options, budget};
  own.options.smt_dump = nullptr;
  encoder::Terms terms;
  encoder::Formula formula(terms, own);
  Translator translate(algebra, formula);
  try {
    for (const Condition condition : conditions) formula.add({translate(condition)});
    for (unsigned round = 0; round < kMaxLemmas; ++round) {
      std::optional<encoder::Valuation> model = formula.solve(encoder::kTrue);
      if (!model) return {Answer::No};
      Point point = translate.point(*model);
      const bool holds = std::ranges::all_of(conditions, [&](Condition condition) { return point.holds(condition); });
      if (const Condition lemma = broken_congruence(algebra, point); lemma != kAlways) {
        formula.add({translate(lemma)});
      } else if (holds) {
        return {Answer::Yes, std::move(point)};
      } else if (!translate.define_counts()) {
        break;
      }
    }
  } catch (const LimitReached&) {
    context.budget.check();
  } catch (const TooWide&) {
    return {};
  }
  return {};
}

}  // namespace gpubmc::summary
