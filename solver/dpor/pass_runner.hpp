// Runs one pass over all executions. Subtrees of the exploration are independent, so idle threads take them as tasks.
#pragma once

#include "solver/dpor/pass_stats.hpp"
#include "solver/dpor/sampler.hpp"

namespace gpubmc::dpor {

// See Tuning::max_bytes.
struct GraphTooLarge : LimitReached {
  GraphTooLarge() : LimitReached("an execution is too large for DPOR's share of memory; use --engine dpor") {}
};

// The pass could no longer verify, and has used up Tuning::bug_search_work. Its PassStats say why it could not.
struct BugSearchEnded : std::exception {};

// Adds to `stats` even when it throws.
void run_pass(Setup setup, Findings& findings, PassStats& stats, Sampler* sampler = nullptr);

}  // namespace gpubmc::dpor
