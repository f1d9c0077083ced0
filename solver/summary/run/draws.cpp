#include "solver/summary/run/draws.hpp"

#include "solver/summary/algebra/substitution.hpp"

namespace gpubmc::summary {
namespace {

void add_atoms(Algebra& algebra, Condition condition, std::set<AtomId>& atoms);

void add_atoms(Algebra& algebra, Form form, std::set<AtomId>& atoms) {
  for (const Summand& part : algebra.summands(form)) {
    const Atom& atom = algebra[part.atom];
    if ((atom.marks & kData) == 0 || !atoms.insert(part.atom).second) continue;
    for (const Form argument : atom.arguments) add_atoms(algebra, argument, atoms);
    add_atoms(algebra, atom.condition, atoms);
  }
}

void add_atoms(Algebra& algebra, Condition condition, std::set<AtomId>& atoms) {
  for (const Condition literal : algebra.literals_in(condition)) add_atoms(algebra, algebra.form_of(literal), atoms);
}

}  // namespace

std::vector<Reservation> reservations_in(Algebra& algebra, const Launch& launch,
                                         std::span<const Condition> conditions) {
  std::set<AtomId> atoms;
  for (const Condition condition : conditions) add_atoms(algebra, condition, atoms);
  std::vector<Reservation> found;
  for (const AtomId id : atoms) {
    const Atom& atom = algebra[id];
    for (const Draw& draw : launch.draws) {
      const Atom* general = algebra.as_atom(draw.first);
      if (general == nullptr || general->kind != atom.kind || general->name != atom.name ||
          general->range != atom.range || general->arguments.size() != atom.arguments.size())
        continue;
      Substitution there(algebra);
      Condition exists = kAlways;
      for (size_t at = 0; at < atom.arguments.size(); ++at) {
        const Range range = algebra.range(general->arguments[at]);
        there.set(general->arguments[at], atom.arguments[at]);
        exists = algebra.both(exists, algebra.both(algebra.at_most({range.low}, atom.arguments[at]),
                                                   algebra.at_most(atom.arguments[at], {range.high})));
      }
      found.push_back({&draw, algebra.of(id), there(draw.amount), algebra.both(exists, there(draw.guard))});
    }
  }
  return found;
}

std::vector<Condition> facts_about(Algebra& algebra, std::span<const Reservation> reservations) {
  const auto end_of = [&](const Reservation& reservation) {
    return algebra.add(reservation.first, reservation.amount);
  };
  std::vector<Condition> facts;
  for (const Reservation& one : reservations) {
    facts.push_back(algebra.either(!one.is_made, algebra.at_most(end_of(one), {algebra.range(one.first).high})));
    for (const Reservation& other : reservations.first(&one - reservations.data())) {
      if (one.draw->counter != other.draw->counter) continue;
      Condition are_one = one.draw == other.draw ? kAlways : kNever;
      const std::vector<Form>& arguments = algebra.as_atom(one.first)->arguments;
      for (size_t at = 0; at < arguments.size() && are_one != kNever; ++at)
        are_one = algebra.both(are_one, algebra.equal(arguments[at], algebra.as_atom(other.first)->arguments[at]));
      const Condition are_apart =
          algebra.either(algebra.at_most(end_of(one), other.first), algebra.at_most(end_of(other), one.first));
      facts.push_back(algebra.either(!algebra.both(one.is_made, other.is_made),
                                     algebra.choose(are_one, algebra.equal(one.first, other.first), are_apart)));
    }
  }
  return facts;
}

}  // namespace gpubmc::summary
