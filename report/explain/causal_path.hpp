// Finds a path of `po`, `rf` and barrier edges between two racing accesses. It is probably how the programmer meant to
// order them, so the edges on it that are not in `hb` are the causes of the race.
#pragma once

#include "core/ir/code.hpp"
#include "core/model/axioms.hpp"

namespace gpubmc::report {

// A step from one thread to another that is not part of `hb`.
struct UnorderedHop {
  // Either an Arrive and a Depart, or pairs of a write and the read that takes its value, each pair after the first
  // going on from the read-modify-write that ended the one before.
  std::vector<EventId> events;
  EventId entry{};  // where the path entered the first thread
  EventId exit{};   // where it leaves the last
};

struct CausalPath {
  std::vector<EventId> events;  // empty if there is no path
  std::vector<UnorderedHop> unordered;
};

// The path with the fewest unordered hops, by way of signals if there is one. An `rf` edge straight from `from` to `to`
// does not count: that is the race.
CausalPath causal_path(const Code& code, const Execution& execution, const Axioms& axioms, EventId from, EventId to);

}  // namespace gpubmc::report
