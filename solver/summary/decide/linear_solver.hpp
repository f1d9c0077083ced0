// Solves linear systems: what presolving leaves falls into independent parts, and isl gets those that it has not seen.
#pragma once

#include <map>

#include "core/support/stats.hpp"
#include "solver/summary/decide/isl_backend.hpp"

namespace gpubmc::summary {

class LinearSolver {
 public:
  explicit LinearSolver(Stats& stats) : stats_(stats) {}

  Solution solve(LinearSystem system, unsigned operations);

 private:
  const Solution& solve_part(const LinearSystem& part, unsigned operations);

  Stats& stats_;
  std::optional<IslBackend> isl_;
  std::map<LinearSystem, Solution> known_;
};

}  // namespace gpubmc::summary
