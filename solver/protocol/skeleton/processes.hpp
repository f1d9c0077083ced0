// Divides the vertices of a graph into processes. A thread is in one process, and so are a read and all that use its
// value. Beyond that the division decides only how much symmetry is found.
#pragma once

#include "solver/protocol/skeleton/graph.hpp"

namespace gpubmc::protocol {

// The vertices of each, in order.
std::vector<std::vector<uint32_t>> find_processes(const encoder::Program& program, const Roles& roles,
                                                  const std::vector<Vertex>& graph);

}  // namespace gpubmc::protocol
