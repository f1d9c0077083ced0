// Whether conditions can hold together. The search solves their linear part, in which selections, products and bitwise
// operations are only bounded, and then splits cases on whatever the solution gets wrong.
#pragma once

#include "core/execution/context.hpp"
#include "solver/summary/algebra/point.hpp"
#include "solver/summary/decide/linear_solver.hpp"

namespace gpubmc::summary {

using Conjunction = std::vector<Condition>;

struct Decision {
  Answer answer = Answer::Unknown;
  std::optional<Point> point;  // if they can
};

class Decider {
 public:
  enum class Effort : uint8_t { Small, Full };

  Decider(Algebra& algebra, Context& context) : algebra_(algebra), context_(context), linear_(context.stats) {}

  Decision decide(Conjunction conditions, Effort effort = Effort::Full);
  bool proves(Condition guard, Condition claim, Effort effort = Effort::Full) {
    return algebra_.implies(guard, claim) || decide({guard, !claim}, effort).answer == Answer::No;
  }

 private:
  Algebra& algebra_;
  Context& context_;
  LinearSolver linear_;
  std::map<std::pair<Conjunction, Effort>, Decision> known_;
};

}  // namespace gpubmc::summary
