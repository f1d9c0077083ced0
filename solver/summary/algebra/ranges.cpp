// The range of a form under a guard: interval arithmetic, after cancelling atoms against the guard's inequalities.
#include "solver/summary/algebra/algebra.hpp"

namespace gpubmc::summary {
namespace {

constexpr unsigned kCancellations = 2;
constexpr Int kLargestFactor = power_of_two(24);
constexpr Int kLargestValue = power_of_two(72);

// A range that has come out empty belongs to a guard that never holds, under which any answer is right.
Range tightened(const Range& known, const Range& found) {
  const Range both = known.within(found);
  return both.is_empty() ? known : both;
}

}  // namespace

Range Algebra::range(Form form, Condition guard) {
  if (form.is_constant() || guard.is_constant() || implied(guard).empty()) return range(form);
  const Triple key{index(form.sum), guard.bits, 0};
  auto known = ranges_.find(key);
  if (known == ranges_.end()) known = ranges_.emplace(key, narrowed(summands(form), guard, kCancellations)).first;
  return known->second + Range{form.constant, form.constant};
}

Range Algebra::narrowed(AtomId id, Condition guard) {
  const Triple key{index(id), guard.bits, 1};
  if (const auto known = ranges_.find(key); known != ranges_.end()) return known->second;
  const Atom& atom = (*this)[id];
  Range reach = ranges_[key] = atom.range;
  for (const Condition literal : implied(guard)) {
    const Form test = tests_[top(literal)].first;
    if (summands(test).size() != 1 || summands(test)[0].atom != id) continue;
    reach = tightened(reach,
                      literal.bits % 2 == 0 ? Range{-test.constant, reach.high} : Range{reach.low, -test.constant - 1});
  }
  ranges_[key] = reach;
  if (atom.kind == Atom::Kind::Floor) {
    const Range above = range(atom.arguments[0], guard);
    const Range below = range(atom.arguments[1], guard);
    reach = tightened(reach, {std::min(floor_of(above.low, below.low), floor_of(above.low, below.high)),
                              std::max(floor_of(above.high, below.low), floor_of(above.high, below.high))});
  } else if (atom.kind == Atom::Kind::Product) {
    Range product{1, 1};
    for (const Form factor : atom.arguments) product = product * range(factor, guard);
    reach = tightened(reach, product);
  } else if (atom.kind == Atom::Kind::Select && atom.depth < 8) {
    reach = tightened(reach, range(atom.arguments[0], guard).hull(range(atom.arguments[1], guard)));
  }
  return ranges_[key] = reach;
}

Range Algebra::narrowed(std::span<const Summand> parts, Condition guard, unsigned effort) {
  Range reach;
  for (const auto& [atom, factor] : parts) reach = reach + narrowed(atom, guard) * factor;
  if (effort == 0 || reach.magnitude() > kLargestValue) return reach;
  for (const Condition literal : implied(guard)) {
    if (summands(tests_[top(literal)].first).size() == 1) continue;
    const Form fact = form_of(literal);
    const auto match = std::ranges::find_first_of(parts, summands(fact), {}, &Summand::atom, &Summand::atom);
    if (match == parts.end() || range(fact).magnitude() > kLargestValue) continue;
    // times_form * form = times_fact * fact + rest, where the rest lacks that atom.
    const Int in_fact = std::ranges::find(summands(fact), match->atom, &Summand::atom)->factor;
    const Int shared = common_divisor(match->factor, in_fact);
    const Int times_form = magnitude(in_fact) / shared;
    const Int times_fact = (in_fact < 0 ? -match->factor : match->factor) / shared;
    if (times_form > kLargestFactor || magnitude(times_fact) > kLargestFactor * kLargestFactor) continue;
    std::vector<Summand> rest;
    for (const auto& [atom, factor] : parts) rest.push_back({atom, times(factor, times_form)});
    for (const auto& [atom, factor] : summands(fact)) {
      auto same = std::ranges::find(rest, atom, &Summand::atom);
      if (same == rest.end()) same = rest.insert(same, {atom, 0});
      same->factor = plus(same->factor, times(-factor, times_fact));
    }
    std::erase_if(rest, [](const Summand& summand) { return summand.factor == 0; });
    const Range left = narrowed(rest, guard, effort - 1) + Range{fact.constant, fact.constant} * -times_fact;
    reach = tightened(reach, times_fact > 0 ? Range{ceiling_of(left.low, times_form), reach.high}
                                            : Range{reach.low, floor_of(left.high, times_form)});
  }
  return reach;
}

}  // namespace gpubmc::summary
