// Forms and conditions at other values of their coordinates.
#pragma once

#include "solver/summary/algebra/algebra.hpp"

namespace gpubmc::summary {

class Substitution {
 public:
  explicit Substitution(Algebra& algebra) : algebra_(&algebra) {}

  // Before any use. A coordinate that has one value is a constant, and is left alone.
  void set(Form coordinate, Form value);
  Form operator()(Form form);
  Condition operator()(Condition condition);

 private:
  Form replace(AtomId id);

  Algebra* algebra_;
  Marks replaced_ = 0;
  std::unordered_map<AtomId, Form> atoms_;
  std::unordered_map<uint32_t, Condition> conditions_;
};

}  // namespace gpubmc::summary
