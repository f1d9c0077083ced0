// What the reductions in encoder/reduce have worked out about a Program, for encoder/lemmas to tell the solver. The
// unroller leaves it empty, and the encoding of the axioms never reads it.
#pragma once

#include "encoder/terms/term.hpp"

namespace gpubmc::encoder {

enum class NodeId : uint32_t {};

// One write of each of some interchangeable threads, which may be taken to be in this order in `co`.
struct SymmetryOrder {
  std::vector<NodeId> writes;
  bool unmade_go_last = false;  // if one of the writes is made, so are those before it
  // Nodes on the way to the write, each given for every thread. The threads that get furthest go first.
  std::vector<std::vector<NodeId>> stages;
};

// Updates that add the same amount, in the order of their ids, and the position of each among them in `co`.
struct Counter {
  std::vector<NodeId> updates;
  std::vector<Term> positions;
  NodeId reset = kNone<NodeId>;        // the write that the first of them reads
  std::vector<NodeId> previous_phase;  // or else the updates that it counts on from; see reduce/counter_phases.hpp
};

// The writes to a location, in the only `co` that they can have. Each is made only if those before it are.
struct ForcedCoherence {
  std::vector<NodeId> writes;
  std::vector<NodeId> never_made;
};

struct DerivedFacts {
  std::vector<SymmetryOrder> symmetry_orders;
  std::vector<Counter> counters;
  std::vector<ForcedCoherence> forced_coherence;
  std::vector<std::vector<NodeId>> monotone_updates;  // additions to one location, none of which wraps or lowers it
};

}  // namespace gpubmc::encoder
