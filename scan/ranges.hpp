// Widens a sample to ranges of its sizes, with what the host computes of them as preconditions, for the summaries.
#pragma once

#include "scan/preconditions.hpp"

namespace gpubmc::scan {

struct RangedLaunch {
  std::vector<std::string> options;
  std::string description;
  std::map<std::string, InputId> inputs;  // by the names that a witness gives them
};

// None if no size can be left open.
std::optional<RangedLaunch> widen(const Sample& sample, const Trials& trials, const Preconditions& preconditions,
                                  const Inputs& inputs);

}  // namespace gpubmc::scan
