// Finds how two unordered events are connected all the same: the chain that the programmer probably meant to order
// them, and the links at which it does not.
#pragma once

#include "core/model/axioms.hpp"

namespace gpubmc::report {

// A step from one thread to another that is not part of `hb`.
struct Hop {
  // Either an Arrive and a Depart, or pairs of a write and the read that takes its value, each pair after the first
  // going on from the read-modify-write that ended the one before.
  std::vector<EventId> events;
  EventId entry{};  // where the path entered the first thread
  EventId exit{};   // where it leaves the last
};

struct CausalPath {
  std::vector<EventId> events;  // empty if there is no path
  std::vector<Hop> broken;
};

// The path through `po`, `rf` and rendezvous with the fewest broken hops. That `to` reads from `from` does not count.
CausalPath causal_path(const Execution& execution, const Axioms& axioms, EventId from, EventId to);

}  // namespace gpubmc::report
