// A value for every atom. Those that were given none take it from their arguments or, if they are leaves, take the one
// nearest to 0.
#pragma once

#include "solver/summary/algebra/algebra.hpp"

namespace gpubmc::summary {

class Point {
 public:
  explicit Point(Algebra& algebra) : algebra_(&algebra) {}

  void assign(AtomId atom, Int value) { values_[atom] = value; }
  // Forgets all that follows from the leaves, too.
  void move(Form coordinate, Int value);
  Int operator[](AtomId id);
  Int operator[](Form form);
  bool holds(Condition condition);
  // What the arguments of an atom that is no leaf make it.
  Int computed(const Atom& atom);
  // All that have been assigned or asked for.
  const std::map<AtomId, Int>& values() const { return values_; }

 private:
  Algebra* algebra_;
  std::map<AtomId, Int> values_;
};

// If the point gives one function two values at the same arguments, or two elements of a permutation one value, the
// condition that forbids it; else kAlways.
Condition broken_congruence(Algebra& algebra, Point& point);

}  // namespace gpubmc::summary
