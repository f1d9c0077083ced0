// The axioms that need a search for cycles: acyclicity of `psc`, or under --model sc of all the relations together.
// Coherence, atomicity and no-thin-air hold by the way in which the explorer adds events.
#pragma once

#include "solver/dpor/graph.hpp"

namespace gpubmc::dpor {

// Whether the graph is consistent, given that it was before its newest access, both halves of an update counting as
// one. An access that reads or becomes the last write in `co` needs no check.
bool stays_consistent(Graph& graph);
// Roughly what that costs, counted in events added.
uint64_t checking_work(const Graph& graph);

// Asserts the three axioms that should hold by construction. Too slow to run without Options::validates.
void validate(const Graph& graph);

// For each access, its place in `eco` among those to its location: twice the position in `co` for a write, and one
// more for the reads of that write.
std::vector<uint32_t> eco_positions(const Graph& graph);

}  // namespace gpubmc::dpor
