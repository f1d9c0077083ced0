// A Program, less the threads that do not take part in its protocol. Accesses to data that threads make side by side,
// between the same barriers, become one vertex, and so do their stops. Nodes that only pass order on are bypassed.
#pragma once

#include "core/support/budget.hpp"
#include "solver/protocol/skeleton/roles.hpp"

namespace gpubmc::protocol {

struct Arc {
  uint32_t vertex = 0;  // at its other end
  encoder::Term guard = encoder::kTrue;
  bool orders = true;  // else it only makes its target wait
  auto operator<=>(const Arc&) const = default;
};

struct Vertex {
  Role role = Role::None;
  std::vector<encoder::NodeId> nodes;  // with one guard
  // It is one of several that differ only in their threads. A path of such vertices orders nothing between threads; any
  // path through another vertex orders all nodes of its first vertex before all of its last.
  bool is_parallel = false;
  std::vector<Arc> in;
};

// In a topological order.
std::vector<Vertex> condense(const encoder::Program& program, const Roles& roles, const Budget& budget);

}  // namespace gpubmc::protocol
