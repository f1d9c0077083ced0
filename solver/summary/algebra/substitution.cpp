#include "solver/summary/algebra/substitution.hpp"

namespace gpubmc::summary {

void Substitution::set(Form coordinate, Form value) {
  if (coordinate.is_constant() || coordinate == value) return;
  atoms_[algebra_->summands(coordinate)[0].atom] = value;
  replaced_ |= algebra_->marks(coordinate) & kCoordinates;
}

Form Substitution::replace(AtomId id) {
  if (const auto known = atoms_.find(id); known != atoms_.end()) return known->second;
  const Atom& atom = (*algebra_)[id];
  if ((atom.marks & replaced_) == 0 || atom.kind == Atom::Kind::Coordinate) return algebra_->of(id);
  std::vector<Form> arguments = atom.arguments;
  for (Form& argument : arguments) argument = (*this)(argument);
  return atoms_[id] = algebra_->rebuild(atom, std::move(arguments), (*this)(atom.condition));
}

Form Substitution::operator()(Form form) {
  if ((algebra_->marks(form) & replaced_) == 0) return form;
  std::vector<Summand> all;
  Int constant = form.constant;
  for (const auto& [atom, factor] : algebra_->summands(form)) {
    const Form value = replace(atom);
    constant = plus(constant, times(value.constant, factor));
    for (const Summand& part : algebra_->summands(value)) all.push_back({part.atom, times(part.factor, factor)});
  }
  return algebra_->sum_of(std::move(all), constant);
}

Condition Substitution::operator()(Condition condition) {
  if ((algebra_->marks(condition) & replaced_) == 0) return condition;
  if (condition.bits % 2 != 0) return !(*this)(!condition);
  if (const auto known = conditions_.find(condition.bits); known != conditions_.end()) return known->second;
  const auto [literal, then, otherwise] = algebra_->decision(condition);
  // The branches first, so that new literals keep the order of the old.
  const Condition high = (*this)(then);
  const Condition low = (*this)(otherwise);
  const Condition test = algebra_->at_least_zero((*this)(algebra_->form_of(literal)));
  return conditions_[condition.bits] = algebra_->choose(test, high, low);
}

}  // namespace gpubmc::summary
