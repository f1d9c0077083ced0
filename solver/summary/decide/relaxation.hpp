// The linear system that inequalities of forms imply. Each atom is a column. Quotients and remainders get their
// definitions, and products what follows from multiplying inequalities by a factor (Sherali and Adams).
#pragma once

#include "solver/summary/algebra/algebra.hpp"
#include "solver/summary/decide/linear_system.hpp"

namespace gpubmc::summary {

// An atom that occurs in products, and what is known of it.
struct Multiplier {
  Form atom;
  Range range;
};

struct Relaxation {
  LinearSystem system;
  std::vector<AtomId> atoms;  // by column
  std::vector<Form> facts;    // those given and the definitions, each at least 0
};

Relaxation relax(Algebra& algebra, std::span<const Form> facts, std::span<const Multiplier> multipliers);

// The product less one factor, if it has that one.
std::optional<Form> cofactor(Algebra& algebra, const Atom& product, Form factor);

}  // namespace gpubmc::summary
