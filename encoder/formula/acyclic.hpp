// Acyclicity: as a constraint on a graph whose arcs have guards, and as a test of a plain one.
#pragma once

#include "encoder/formula/formula.hpp"
#include "encoder/terms/guarded_graph.hpp"

namespace gpubmc::encoder {

void require_acyclic(Formula& formula, const Graph& graph);

using Successors = std::vector<std::vector<Vertex>>;

// The lowest vertex goes first wherever there is a choice. Vertices on or after a cycle are left out.
std::vector<Vertex> topological_order(const Successors& graph);
// Some cycle, given an order that left vertices out.
std::vector<Vertex> find_cycle(const Successors& graph, const std::vector<Vertex>& sorted);

}  // namespace gpubmc::encoder
