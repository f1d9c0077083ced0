// The launches that the runs of the host code have not followed: those of a loop's later iterations, those whose
// arguments a long loop computes, and those at sites that no run has reached.
#pragma once

#include "scan/trials.hpp"

namespace gpubmc::scan {

// Proves them where they differ from a proved launch only in scalar arguments, and otherwise adds a condition.
class Unfollowed {
 public:
  Unfollowed(Trials& trials, double share) : trials_(trials), share_(share) {}

  // `proofs` has the first that passed for each launch, and `sites` all places where the kernel is launched.
  void examine(const std::vector<Sample>& found, const std::map<LaunchId, Trial>& proofs, std::set<std::string> sites);

  std::vector<Trial> passed;
  std::optional<Trial> lacking_barrier;  // in a launch that the program may or may not make

 private:
  void try_any_values(const Trial& proof, const std::set<std::string>& scalars);
  void require_likeness(std::optional<report::CheckRun> failed = std::nullopt);

  Trials& trials_;
  double share_;  // of the kernel's time, for each check
  bool needs_condition_ = false;
};

}  // namespace gpubmc::scan
