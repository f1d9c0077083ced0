// Widens a sample to ranges of its sizes, with what the host computes of them as preconditions, for the summaries.
#pragma once

#include "scan/preconditions.hpp"

namespace gpubmc::scan {

struct RangedLaunch {
  std::vector<std::string> options;
  std::string description;
  std::map<std::string, InputId> inputs;  // by the names that a witness gives them
  bool may_exceed_host = false;           // it leaves out a test that the host makes of the sizes
};

// None if no size can be left open. Beyond 32 bits goes only one that is the only size, and that the kernel takes
// in 64.
std::optional<RangedLaunch> widen(const Sample& sample, const Trials& trials, const Preconditions& preconditions,
                                  const Inputs& inputs, bool is_beyond_32_bits);

}  // namespace gpubmc::scan
