#include "solver/summary/run/words.hpp"

#include <catch2/catch.hpp>
#include <random>

#include "solver/summary/algebra/substitution.hpp"

namespace gpubmc::summary {
namespace {

constexpr int kSide = 6;

// A word as a form, and as its value at each point of a small square of two coordinates.
struct Word {
  Form form;
  unsigned width = 0;
  std::vector<uint64_t> values;
};

class Expressions {
 public:
  explicit Expressions(uint64_t seed) : random_(seed) {
    const std::array<Int, 4> corners{0, -3, INT32_MAX - 2, 250};
    for (unsigned axis = 0; axis < 2; ++axis) {
      low_[axis] = corners[random_() % corners.size()];
      axes[axis] = words.coordinates[axis] = algebra.coordinate(axis, {low_[axis], low_[axis] + kSide - 1});
    }
  }

  Int coordinate(unsigned axis, int at) const { return low_[axis] + (axis == 0 ? at % kSide : at / kSide); }

  Point point(int at) {
    Point result(algebra);
    for (unsigned axis = 0; axis < 2; ++axis) result.move(axes[axis], coordinate(axis, at));
    return result;
  }

  Word draw(unsigned width, unsigned depth) {
    if (depth == 0) return leaf(width);
    if (width == 1 && random_() % 4 != 0) {
      const unsigned from = any_width();
      return apply(pick({Op::Eq, Op::Ne, Op::Ult, Op::Ule, Op::Slt, Op::Sle}), 1,
                   {draw(from, depth - 1), draw(from, depth - 1)});
    }
    if (const unsigned from = any_width(); random_() % 4 == 0 && from != width)
      return apply(from > width ? Op::Trunc : pick({Op::ZExt, Op::SExt}), width, {draw(from, depth - 1)});
    if (random_() % 8 == 0)
      return apply(Op::Select, width, {draw(1, depth - 1), draw(width, depth - 1), draw(width, depth - 1)});
    const Op op = pick({Op::Add, Op::Sub, Op::Mul, Op::UDiv, Op::SDiv, Op::URem, Op::SRem, Op::And, Op::Or, Op::Xor,
                        Op::Shl, Op::LShr, Op::AShr});
    return apply(op, width, {draw(width, depth - 1), draw(width, random_() % depth)});
  }

  Budget budget;
  Context context{{}, budget};
  Algebra algebra;
  Decider decider{algebra, context};
  Words words{algebra, decider};
  std::array<Form, 2> axes;

 private:
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  unsigned any_width() { return pick({1U, 8U, 32U, 32U, 64U}); }

  Word leaf(unsigned width) {
    const unsigned axis = random_() % 3;
    const Int constant = pick<Int>({0, 1, 2, 3, 4, 7, 12, 31, 32, -1, -8, 255, 4096});
    Word word{algebra.reduce(axis < 2 ? axes[axis] : Form{constant}, width), width};
    for (int at = 0; at < kSide * kSide; ++at)
      word.values.push_back(static_cast<uint64_t>(axis < 2 ? coordinate(axis, at) : constant) & mask_of(width));
    return word;
  }

  Word apply(Op op, unsigned width, const std::vector<Word>& operands) {
    Instruction instruction{.op = op, .results = {Operand::constant(0, width)}};
    std::array<Form, 3> forms{};
    for (const Word& operand : operands) {
      forms[instruction.operands.size()] = operand.form;
      instruction.operands.push_back(Operand::constant(0, operand.width));
    }
    Word word{words.apply(instruction, forms), width};
    for (int at = 0; at < kSide * kSide; ++at) {
      const auto value = [&](size_t which) { return which < operands.size() ? operands[which].values[at] : 0; };
      word.values.push_back(evaluate(op, width, operands[0].width, value(0), value(1), value(2)));
    }
    return word;
  }

  std::mt19937_64 random_;
  std::array<Int, 2> low_{};
};

TEST_CASE("a form has the value of its word wherever the guard holds, within its range and after substitution") {
  int followed = 0;
  for (uint64_t seed = 1; seed <= 1500; ++seed) {
    CAPTURE(seed);
    Expressions all(seed);
    const Word guard = all.draw(1, seed % 3);
    if ((all.algebra.marks(guard.form) & kApproximate) != 0 || all.words.truth(guard.form) == kNever) continue;
    all.words.guard = all.words.truth(guard.form);
    const Word word = all.draw(seed % 2 == 0 ? 32 : 64, 3);
    if ((all.algebra.marks(word.form) & kApproximate) != 0) continue;
    ++followed;
    const Range range = all.algebra.range(word.form, all.words.guard);
    for (int at = 0; at < kSide * kSide; ++at) {
      Point point = all.point(at);
      REQUIRE(point.holds(all.words.guard) == (guard.values[at] != 0));
      if (guard.values[at] == 0) continue;
      const Int value = point[word.form];
      REQUIRE((static_cast<uint64_t>(value) & mask_of(word.width)) == word.values[at]);
      REQUIRE(range.contains({value, value}));
      Substitution there(all.algebra);
      there.set(all.axes[0], {all.coordinate(0, at)});
      REQUIRE((static_cast<uint64_t>(point[there(word.form)]) & mask_of(word.width)) == word.values[at]);
    }
  }
  CHECK(followed > 900);
}

TEST_CASE("conditions are decided as enumeration decides them") {
  std::map<Answer, int> answers;
  for (uint64_t seed = 1; seed <= 600; ++seed) {
    CAPTURE(seed);
    Expressions all(seed);
    const std::array bits{all.draw(1, 3), all.draw(1, 2)};
    const Conjunction conditions{all.words.truth(bits[0].form), all.words.truth(bits[1].form)};
    if (((all.algebra.marks(conditions[0]) | all.algebra.marks(conditions[1])) & kApproximate) != 0) continue;
    bool can_hold = false;
    for (int at = 0; at < kSide * kSide; ++at) can_hold |= bits[0].values[at] != 0 && bits[1].values[at] != 0;
    const Answer answer = all.decider.decide(conditions).answer;
    ++answers[answer];
    if (answer != Answer::Unknown) REQUIRE((answer == Answer::Yes) == can_hold);
  }
  CHECK(answers[Answer::Yes] > 100);
  CHECK(answers[Answer::No] > 100);
  CHECK(answers[Answer::Unknown] < 100);  // products of coordinates may stay open
}

}  // namespace
}  // namespace gpubmc::summary
