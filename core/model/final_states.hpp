// The findings that the states of an execution's threads amount to: all but races and uses after free.
#pragma once

#include "core/execution/context.hpp"
#include "core/execution/execution.hpp"

namespace gpubmc {

// Whether a Spinning thread would repeat its last iteration for ever: that iteration read the last write to each
// location, not counting the writes of spinning threads' last iterations, and owed nothing to chance.
bool is_stuck(const Execution& execution, ThreadId thread);
// The Spinning threads that are not stuck, at the cost of asking about one.
std::vector<ThreadId> unstuck_threads(const Execution& execution);

// Of every kind, checked or not: assertions and faults, then divergences, then a hang. `execution` is left unset.
std::vector<Finding> final_state_findings(const Code& code, const Options& options, const Execution& execution);

}  // namespace gpubmc
