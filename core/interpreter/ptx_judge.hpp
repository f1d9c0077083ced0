// The half of replay that judges a run by PTX's axioms.
#pragma once

#include "core/interpreter/scheduler.hpp"

namespace gpubmc {

// The races, lapses and uses after free of the run, races first. It sets `violated` and `gave_up` of the result. If the
// witness leaves the order of the fences open, they get one that is consistent and, unless the run `has_ending` that is
// a finding already, has one of those findings.
std::vector<Finding> judge_under_ptx(Scheduler& scheduler, const Witness& witness, const Options& options,
                                     const Budget& budget, bool has_ending, Replay& result);

}  // namespace gpubmc
