#include "solver/summary/algebra/point.hpp"

namespace gpubmc::summary {

void Point::move(Form coordinate, Int value) {
  if (coordinate.is_constant()) return;
  std::erase_if(values_, [&](const auto& entry) { return !(*algebra_)[entry.first].is_leaf(); });
  values_[algebra_->summands(coordinate)[0].atom] = value;
}

Int Point::operator[](AtomId id) {
  if (const auto known = values_.find(id); known != values_.end()) return known->second;
  const Atom& atom = (*algebra_)[id];
  if (!atom.is_leaf()) return values_[id] = computed(atom);
  for (const Form argument : atom.arguments) (*this)[argument];
  return values_[id] = atom.range.nearest_to_zero();
}

Int Point::operator[](Form form) {
  Int value = form.constant;
  for (const auto& [atom, factor] : algebra_->summands(form)) value = plus(value, times((*this)[atom], factor));
  return value;
}

bool Point::holds(Condition condition) {
  while (!condition.is_constant()) {
    const auto [literal, then, otherwise] = algebra_->decision(condition);
    condition = (*this)[algebra_->form_of(literal)] >= 0 ? then : otherwise;
  }
  return condition == kAlways;
}

Int Point::computed(const Atom& atom) {
  const auto argument = [&](size_t at) { return (*this)[atom.arguments[at]]; };
  const auto bits = [&](size_t at) { return static_cast<uint64_t>(argument(at)) & mask_of(atom.width()); };
  switch (atom.kind) {
    case Atom::Kind::Floor: return floor_of(argument(0), std::max<Int>(argument(1), 1));
    case Atom::Kind::Modulo: return modulo(argument(0), std::max<Int>(argument(1), 1));
    case Atom::Kind::Select: return argument(holds(atom.condition) ? 0 : 1);
    // Its range may rest on the guard under which it was made. Elsewhere its value is not used.
    case Atom::Kind::Operation:
      return std::clamp<Int>(evaluate(atom.op(), atom.width(), atom.width(), bits(0), bits(1)), atom.range.low,
                             atom.range.high);
    default: break;
  }
  Int product = 1;
  for (const Form factor : atom.arguments) product = times(product, (*this)[factor]);
  return product;
}

namespace {

Condition broken_permutation(Algebra& algebra, Point& point) {
  const auto is_inside = [&](const Atom& read) {
    return algebra.both(algebra.at_least_zero(read.arguments[0]), algebra.less(read.arguments[0], read.arguments[2]));
  };
  std::map<std::pair<uint64_t, Int>, AtomId> holders;
  for (const auto& [id, value] : std::map(point.values())) {
    const Atom& atom = algebra[id];
    if (atom.kind != Atom::Kind::Contents || atom.arguments.size() < 3 || !point.holds(is_inside(atom))) continue;
    const AtomId holder = holders.try_emplace({atom.name, value}, id).first->second;
    const Atom& other = algebra[holder];
    if (point[atom.arguments[0]] == point[other.arguments[0]]) continue;
    const Condition are_two = algebra.both(algebra.both(is_inside(atom), is_inside(other)),
                                           !algebra.equal(atom.arguments[0], other.arguments[0]));
    return !algebra.both(are_two, algebra.equal(algebra.of(id), algebra.of(holder)));
  }
  return kAlways;
}

}  // namespace

Condition broken_congruence(Algebra& algebra, Point& point) {
  std::map<std::tuple<Atom::Kind, uint64_t, Range, std::vector<Int>>, AtomId> seen;
  for (const auto& [id, value] : std::map(point.values())) {
    const Atom& atom = algebra[id];
    if (!atom.is_leaf() || atom.arguments.empty()) continue;
    std::vector<Int> arguments;
    arguments.reserve(atom.arguments.size());
    for (const Form argument : atom.arguments) arguments.push_back(point[argument]);
    const AtomId twin = seen.try_emplace({atom.kind, atom.name, atom.range, arguments}, id).first->second;
    if (point[twin] == value) continue;
    Condition lemma = algebra.equal(algebra.of(id), algebra.of(twin));
    for (size_t at = 0; at < arguments.size(); ++at)
      lemma = algebra.either(lemma, !algebra.equal(atom.arguments[at], algebra[twin].arguments[at]));
    return lemma;
  }
  return broken_permutation(algebra, point);
}

}  // namespace gpubmc::summary
