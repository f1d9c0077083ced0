// From a graph to the witness that makes core's replay build the same execution.
#pragma once

#include "core/interpreter/replay.hpp"
#include "solver/dpor/graph.hpp"

namespace gpubmc::dpor {

// The witness of the causal past of these events, or of the whole graph if there are none.
Witness witness_of(const Graph& graph, std::span<const Index> events);

}  // namespace gpubmc::dpor
