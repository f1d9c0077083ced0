// Random expressions are built twice, as terms and as plain numbers. Whatever building folds, infers, substitutes or
// hands to Z3 must agree with the numbers.
#include <catch2/catch.hpp>
#include <random>

#include "encoder/formula/acyclic.hpp"
#include "encoder/program/substitution.hpp"

namespace gpubmc::encoder {
namespace {

struct Sample {
  Term term;
  uint64_t value = 0;
};

class Expressions {
 public:
  explicit Expressions(uint64_t seed) : random_(seed) {
    for (const unsigned width : kWidths) {
      for (int copy = 0; copy < 2; ++copy) {
        const uint64_t limit = random_() % 2 == 0 ? mask_of(width) : std::max<uint64_t>(number(width), 1);
        variables.push_back({terms.variable(width, limit), std::min(number(width), limit)});
      }
    }
    samples = variables;
    for (int step = 0; step < 60; ++step) samples.push_back(combine());
  }

  Terms terms;
  std::vector<Sample> variables;
  std::vector<Sample> samples;

 private:
  static constexpr std::array kWidths{1U, 8U, 32U, 64U};

  uint64_t number(unsigned width) {
    const uint64_t near = random_() % 4;
    const std::array choices{near, 0 - near, uint64_t{1} << random_() % width, (mask_of(width) >> 1) + near, random_()};
    return choices[random_() % choices.size()] & mask_of(width);
  }

  Sample pick(unsigned width) {
    while (random_() % 12 != 0) {
      const Sample& sample = samples[random_() % samples.size()];
      if (sample.term.width == width) return sample;
    }
    const uint64_t value = number(width);
    return {Term::constant(value, width), value};
  }

  Sample apply(Op op, unsigned width, Sample a, Sample b = {}, Sample c = {}) {
    return {terms.apply(op, width, a.term, b.term, c.term),
            evaluate(op, width, a.term.width, a.value, b.value, c.value)};
  }

  Sample combine() {
    const auto op = static_cast<Op>(random_() % static_cast<unsigned>(Op::Float));
    const unsigned width = kWidths[random_() % kWidths.size()];
    const unsigned other = kWidths[random_() % kWidths.size()];
    if (is_arithmetic(op) || is_comparison(op)) return apply(op, result_width(op, width), pick(width), pick(width));
    if (op == Op::ZExt || op == Op::SExt) return apply(op, std::max(width, other), pick(std::min(width, other)));
    if (op == Op::Trunc) return apply(op, std::min(width, other), pick(std::max(width, other)));
    if (op == Op::Select) return apply(op, width, pick(1), pick(width), pick(width));
    if (op == Op::Address) return apply(op, 64, pick(kObjectWidth), pick(64));
    if (op != Op::Move) return apply(op, op == Op::ObjectOf ? kObjectWidth : 64, pick(64));
    const Sample high = pick(64);
    const Sample low = pick(32);
    return {terms.concat(terms.extract(high.term, 8, 32), low.term), high.value >> 8 << 32 | low.value};
  }

  std::mt19937_64 random_;
};

TEST_CASE("a term has the value of its expression, and its facts hold of that value") {
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    Expressions built(seed);
    Valuation model(built.terms);
    std::vector<std::pair<Term, Term>> replacements;
    for (const auto& [variable, value] : built.variables) {
      model.assign(variable, value);
      if (replacements.size() < seed % 9) replacements.emplace_back(variable, Term::constant(value, variable.width));
    }
    Substitution substitute(built.terms, replacements);
    const auto is_right = [&](const Sample& sample) {
      const Facts facts = built.terms.facts(sample.term);
      const int64_t as_signed = to_signed(sample.value, sample.term.width);
      return model[sample.term] == sample.value && model[substitute(sample.term)] == sample.value &&
             facts.low <= as_signed && as_signed <= facts.high && (sample.value & mask_of(facts.known)) == facts.bits;
    };
    CAPTURE(seed);
    REQUIRE(std::ranges::all_of(built.samples, is_right));
  }
}

TEST_CASE("the range under a guard holds the value if the guard does") {
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    Expressions built(seed);
    Term guard = kTrue;
    for (size_t at = seed % 7; at < built.samples.size(); at += 7) {
      const Sample& sample = built.samples[at];
      const Term limit = Term::constant(sample.value + mix(seed, at) % 5 - 2, sample.term.width);
      const Op op = std::array{Op::Ult, Op::Ule, Op::Slt, Op::Sle}[mix(at, seed) % 4];
      const Term comparison = built.terms.apply(op, sample.term, limit);
      guard = built.terms.both(
          guard, evaluate(op, 1, limit.width, sample.value, limit.addend) != 0 ? comparison : !comparison);
    }
    const auto is_inside = [&](const Sample& sample) {
      const Facts facts = built.terms.facts(sample.term, guard);
      return facts.low <= to_signed(sample.value, sample.term.width) &&
             to_signed(sample.value, sample.term.width) <= facts.high;
    };
    CAPTURE(seed);
    REQUIRE(std::ranges::all_of(built.samples, is_inside));
  }
}

TEST_CASE("Z3 gives a term the same value") {
  const Budget budget;
  Context context{{}, budget};
  for (uint64_t seed = 0; seed < 25; ++seed) {
    Expressions built(seed);
    Formula formula(built.terms, context);
    const auto is_right = [&](const Sample& sample) {
      return built.terms.equal(sample.term, Term::constant(sample.value, sample.term.width));
    };
    for (const Sample& variable : built.variables) formula.add({is_right(variable)});
    std::vector<Term> wrong;
    wrong.reserve(built.samples.size());
    for (const Sample& sample : built.samples) wrong.push_back(!is_right(sample));
    CAPTURE(seed);
    REQUIRE(formula.solve(kTrue));
    REQUIRE_FALSE(formula.solve(formula.any_of(wrong)));
  }
}

TEST_CASE("initial memory holds one value in each byte") {
  Terms terms;
  const Budget budget;
  Context context{{}, budget};
  Formula formula(terms, context);
  const Term offset = terms.variable(64);
  const Term word = terms.initial(ObjectId{1}, Term::constant(8, 64), 32);
  formula.add({terms.equal(word, Term::constant(0x11223344, 32))});
  const auto can_read = [&](uint64_t at, uint64_t byte) {
    const Term reads = terms.both(terms.equal(offset, Term::constant(at, 64)),
                                  terms.equal(terms.initial(ObjectId{1}, offset, 8), Term::constant(byte, 8)));
    return formula.solve(formula.any_of(std::array{reads})).has_value();
  };
  CHECK(can_read(9, 0x33));
  CHECK_FALSE(can_read(9, 0x22));
  CHECK(can_read(12, 0x22));
}

TEST_CASE("a graph satisfies its constraint exactly when it has no cycle") {
  const Budget budget;
  Context context{{}, budget};
  std::mt19937 random(1);
  // The largest is dense enough to need clocks.
  for (const unsigned size : {2U, 5U, 9U, 52U}) {
    Terms terms;
    Formula formula(terms, context);
    Graph graph(size);
    for (Vertex from = 0; from < size; ++from) {
      for (Vertex to = 0; to < size; ++to) graph[from].push_back({to, formula.fresh()});
    }
    require_acyclic(formula, graph);
    for (int trial = 0; trial < 12; ++trial) {
      Successors chosen(size);
      Term all = kTrue;
      for (unsigned edge = 0; edge < size * 3 / 4; ++edge) {
        const Vertex from = random() % size;
        chosen[from].push_back(random() % size);
        all = terms.both(all, graph[from][chosen[from].back()].guard);
      }
      CAPTURE(size, trial);
      REQUIRE(formula.solve(all).has_value() == (topological_order(chosen).size() == size));
    }
  }
}

}  // namespace
}  // namespace gpubmc::encoder
