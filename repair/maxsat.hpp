// The cheapest plan that meets all that has been learnt, by Z3's MaxSAT.
#pragma once

#include <memory>

#include "repair/knobs.hpp"

namespace gpubmc::repair {

struct Choice {
  size_t knob = 0;
  size_t setting = 0;
  auto operator<=>(const Choice&) const = default;
};

// A plan must make at least one of these choices.
using Clause = std::vector<Choice>;

class MaxSat {
 public:
  // By knob and setting. Each knob has one setting that costs nothing.
  explicit MaxSat(std::vector<std::vector<uint64_t>> costs);
  ~MaxSat();

  uint64_t cost(Choice choice) const { return costs_[choice.knob][choice.setting]; }
  void add(Clause clause) { clauses_.push_back(std::move(clause)); }
  // The `fixed` knobs stay at their free settings. Throws LimitReached if Z3 gives up.
  std::optional<Plan> cheapest(const std::vector<bool>& fixed);

 private:
  struct Solver;

  std::vector<std::vector<uint64_t>> costs_;
  std::vector<Clause> clauses_;
  std::unique_ptr<Solver> solver_;
};

}  // namespace gpubmc::repair
