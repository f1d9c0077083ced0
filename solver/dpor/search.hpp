// One pass over all executions, with subtrees as tasks.
#pragma once

#include "solver/dpor/sampler.hpp"
#include "solver/dpor/tally.hpp"

namespace gpubmc::dpor {

struct TooLarge : LimitReached {
  TooLarge() : LimitReached("an execution is too large for DPOR's share of memory; use --engine dpor") {}
};

// The tally says why.
struct GaveUp : std::exception {};

// Adds to `tally` even when it throws.
void search(Setup setup, Findings& findings, Tally& tally, Sampler* sampler = nullptr);

}  // namespace gpubmc::dpor
