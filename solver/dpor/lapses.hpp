// The conditions of Lapse, in core/execution/finding.hpp, on a graph.
#pragma once

#include "solver/dpor/graph.hpp"

namespace gpubmc::dpor {

// Of an access that needs a running block: whether an event of that block is in this causal clock.
bool block_has_started(const Graph& graph, const Step& access, Clock causal);
// Whether all threads of the block have exited.
bool block_has_exited(const Graph& graph, ThreadId block);
// The accesses that need the block to be running and precede none of its exits. It must have exited.
std::vector<Index> late_visits(const Graph& graph, ThreadId block);

// These take a write.
bool overwrites_barrier(const Graph& graph, Index at);
bool arrives_untested(const Graph& graph, Index at);

}  // namespace gpubmc::dpor
