// The search needs the cheapest assignment that meets its clauses, which is weighted MaxSAT. This is the only part of
// repair that sees Z3.
#pragma once

#include <memory>

#include "repair/edit_sites.hpp"

namespace gpubmc::repair {

struct Choice {
  size_t edit_site = 0;
  size_t setting = 0;
  auto operator<=>(const Choice&) const = default;
};

// An assignment must make at least one of these choices.
using Clause = std::vector<Choice>;

class MaxSat {
 public:
  // By edit site and setting. Each edit site has one setting that costs nothing.
  explicit MaxSat(std::vector<std::vector<uint64_t>> costs);
  ~MaxSat();

  uint64_t cost(Choice choice) const { return costs_[choice.edit_site][choice.setting]; }
  void add(Clause clause) { clauses_.push_back(std::move(clause)); }
  // The `fixed` edit sites stay at their free settings. Throws LimitReached if Z3 gives up.
  std::optional<Assignment> cheapest(const std::vector<bool>& fixed);

 private:
  struct Solver;

  std::vector<std::vector<uint64_t>> costs_;
  std::vector<Clause> clauses_;
  std::unique_ptr<Solver> solver_;
};

}  // namespace gpubmc::repair
