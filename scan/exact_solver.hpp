// Asks Z3 for the integers that the local search of constraints.hpp has not found, or for proof that there are none.
#pragma once

#include <memory>

#include "scan/constraints.hpp"

namespace z3 {
class context;
}

namespace gpubmc::scan {

class ExactSolver {
 public:
  struct Answer {
    std::optional<Assignment> assignment;
    bool is_impossible = false;
  };

  ExactSolver();
  ExactSolver(const ExactSolver&) = delete;
  ExactSolver& operator=(const ExactSolver&) = delete;
  ~ExactSolver();

  // The values are small, not negative, and make no sum or product overflow. After some dozens of questions, for a
  // long path, and for a goal with an opaque term, the answer is neither.
  Answer solve(const Terms& terms, const Inputs& inputs, Constraint goal, std::span<const Constraint> kept,
               const Assignment& from, const Freedom& is_free);

 private:
  std::unique_ptr<z3::context> context_;  // made at the first question
  unsigned questions_ = 0;
};

}  // namespace gpubmc::scan
