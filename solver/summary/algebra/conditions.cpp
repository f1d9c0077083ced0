// Conditions as reduced, ordered decision diagrams. They are canonical in their literals, so paths that part and meet
// again get back the guard that they began with. How the literals bear on each other is left to decide/.
#include <set>

#include "solver/summary/algebra/algebra.hpp"

namespace gpubmc::summary {
namespace {

constexpr size_t kMaxChoices = 2'000'000;
constexpr size_t kMaxTests = 200'000;
constexpr size_t kMaxImplied = 32;

}  // namespace

Condition Algebra::node(uint32_t test, Condition then, Condition otherwise) {
  if (then == otherwise) return then;
  if (then.bits % 2 != 0) return !node(test, !then, !otherwise);
  const auto [entry, is_new] = node_table_.try_emplace({test, then.bits, otherwise.bits}, nodes_.size());
  if (is_new) nodes_.push_back({test, then, otherwise, marks(tests_[test].first) | marks(then) | marks(otherwise)});
  return {2 * entry->second};
}

std::pair<Condition, Condition> Algebra::cofactors(Condition condition, uint32_t test) const {
  const Node& root = nodes_[condition.bits / 2];
  if (root.test != test) return {condition, condition};
  return condition.bits % 2 == 0 ? std::pair(root.then, root.otherwise) : std::pair(!root.then, !root.otherwise);
}

Algebra::Decision Algebra::decision(Condition condition) const {
  const auto [then, otherwise] = cofactors(condition, top(condition));
  return {tests_[top(condition)].second, then, otherwise};
}

Form Algebra::form_of(Condition literal) {
  const Form test = tests_[top(literal)].first;
  return literal.bits % 2 == 0 ? test : scale(test, -1) - 1;
}

// A test has coprime factors, of which the first is positive.
Condition Algebra::at_least_zero(Form form, Condition guard) {
  const Range reach = range(form, guard);
  if (reach.low >= 0 || reach.high < 0) return reach.low >= 0 ? kAlways : kNever;
  const std::span<const Summand> parts = summands(form);
  if (const Atom& atom = (*this)[parts[0].atom]; parts.size() == 1 && atom.kind == Atom::Kind::Select &&
                                                 atom.depth < 8 &&
                                                 (atom.arguments[0].is_constant() || atom.arguments[1].is_constant())) {
    const auto side = [&](Form value) { return at_least_zero(add({form.constant}, value, parts[0].factor), guard); };
    const Condition then = side(atom.arguments[0]);
    return choose(atom.condition, then, side(atom.arguments[1]));
  }
  const bool is_negated = parts[0].factor < 0;
  if (is_negated) form = scale(form, -1) - 1;
  Int factor = 0;
  for (const Summand& summand : parts) factor = common_divisor(factor, summand.factor);
  if (factor != 1) form = floor(form, {factor});
  const auto [entry, is_new] = test_table_.try_emplace(form, tests_.size());
  if (is_new) {
    if (tests_.size() > kMaxTests) throw Declined("there are too many conditions");
    tests_.emplace_back(form, kAlways);
    tests_.back().second = node(entry->second, kAlways, kNever);
  }
  const Condition literal = tests_[entry->second].second;
  return is_negated ? !literal : literal;
}

Condition Algebra::is_zero(Form form, Condition guard) {
  const Condition at_least = at_least_zero(form, guard);
  const Condition above = at_least == kNever ? kNever : at_least_zero(form - 1, guard);
  return both(at_least, !above);
}

Condition Algebra::choose(Condition condition, Condition then, Condition otherwise) {
  if (condition.is_constant()) return condition == kAlways ? then : otherwise;
  if (then == condition || then == !condition) then = then == condition ? kAlways : kNever;
  if (otherwise == condition || otherwise == !condition) otherwise = otherwise == condition ? kNever : kAlways;
  if (then == otherwise) return then;
  if (then.is_constant() && otherwise.is_constant()) return then == kAlways ? condition : !condition;
  const Triple key{condition.bits, then.bits, otherwise.bits};
  if (const auto known = choices_.find(key); known != choices_.end()) return known->second;
  if (choices_.size() > kMaxChoices) throw Declined("the conditions are too intricate");
  const uint32_t test = std::max({top(condition), top(then), top(otherwise)});
  const auto [if_1, if_0] = cofactors(condition, test);
  const auto [then_1, then_0] = cofactors(then, test);
  const auto [else_1, else_0] = cofactors(otherwise, test);
  const Condition high = choose(if_1, then_1, else_1);
  return choices_[key] = node(test, high, choose(if_0, then_0, else_0));
}

// Coudert and Madre's `restrict`.
Condition Algebra::simplify(Condition condition, Condition care) {
  if (condition.is_constant() || care.is_constant()) return condition;
  if (condition == care || condition == !care) return condition == care ? kAlways : kNever;
  const Triple key{condition.bits, care.bits, 0};
  if (const auto known = simplified_.find(key); known != simplified_.end()) return known->second;
  const uint32_t test = std::max(top(condition), top(care));
  const auto [then, otherwise] = cofactors(condition, test);
  const auto [care_1, care_0] = cofactors(care, test);
  Condition result;
  if (care_1 == kNever || care_0 == kNever) {
    result = care_1 == kNever ? simplify(otherwise, care_0) : simplify(then, care_1);
  } else if (then == otherwise) {
    result = simplify(condition, either(care_1, care_0));
  } else {
    const Condition high = simplify(then, care_1);
    result = node(test, high, simplify(otherwise, care_0));
  }
  return simplified_[key] = result;
}

const std::vector<Condition>& Algebra::implied(Condition condition) {
  if (const auto known = implied_.find(condition.bits); known != implied_.end()) return known->second;
  std::vector<Condition> literals;
  if (!condition.is_constant()) {
    const auto [literal, then, otherwise] = decision(condition);
    if (then == kNever || otherwise == kNever) {
      literals = implied(then == kNever ? otherwise : then);
      literals.insert(literals.begin(), then == kNever ? !literal : literal);
      literals.resize(std::min(literals.size(), kMaxImplied));
    } else {
      const std::vector<Condition>& others = implied(otherwise);
      for (const Condition shared : implied(then)) {
        if (std::ranges::find(others, shared) != others.end()) literals.push_back(shared);
      }
    }
  }
  return implied_[condition.bits] = std::move(literals);
}

std::vector<Condition> Algebra::literals_in(Condition condition) const {
  std::set<Condition> literals;
  std::set<uint32_t> seen;
  for (std::vector<Condition> open{condition}; !open.empty();) {
    const Condition next = open.back();
    open.pop_back();
    if (next.is_constant() || !seen.insert(next.bits / 2).second) continue;
    const auto [literal, then, otherwise] = decision(next);
    literals.insert(literal);
    open.insert(open.end(), {then, otherwise});
  }
  return {literals.begin(), literals.end()};
}

}  // namespace gpubmc::summary
