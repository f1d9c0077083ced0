// Happens-before and causality as vector clocks. Each event holds its own clocks (Node::past), which start as those of
// the event before it in its thread; this class stores them, compares them and adds what synchronisation brings.
#pragma once

#include <span>

#include "solver/dpor/event_stack.hpp"

namespace gpubmc::dpor {

class HbClocks {
 public:
  // With `splits_spaces` global and shared memory each have an `hb` of their own.
  explicit HbClocks(bool splits_spaces) : splits_spaces_(splits_spaces) {}

  Clocks& store() { return clocks_; }
  const Clocks& store() const { return clocks_; }
  unsigned space_count() const { return splits_spaces_ ? 2 : 1; }
  // Which of Past::hb orders this location.
  unsigned space_of(const Locations& locations, LocationId id) const {
    return splits_spaces_ ? static_cast<unsigned>(locations[id].space) : 0;
  }

  bool holds(Clock clock, const Node& node) const { return clocks_.at(clock, node.thread) >= node.serial; }
  // Whether the node precedes the next event of the thread whose clock this is. A clock leaves out its own thread.
  bool precedes(const Node& node, ThreadId thread, Clock clock) const {
    return node.thread == thread || holds(clock, node);
  }

  // The same for `hb`, where a clock may know only the reads of an agent.
  bool happens_before(const Node& node, ThreadId thread, Clock clock) const {
    return precedes(node, thread, clock) ||
           (node.role.is_plain_of_agent && node.kind == Kind::Read && clocks_.at(clock, node.thread) == kOnlyReads);
  }

  // These complete the clocks of the newest event, which is at `at`. A read must have a write as its source.
  void add_read(const EventStack& events, Node& read, Index at);
  void add_update(const EventStack& events, Node& write);
  void add_fence(const EventStack& events, Node& fence);
  // Joins some events, and their pasts, into `past`: always into its causal clock, and into `hb` for `spaces`.
  void gather(const EventStack& events, Past& past, std::span<const Index> sources, Spaces spaces);
  // Joins the Ends of agents into the causal clock of an Await or a Join, and only their own accesses into its `hb`.
  void outlast(const EventStack& events, Node& wait, std::span<const Index> ends, Awaited awaited);

 private:
  Clock with(const EventStack& events, Clock clock, const Node& head, unsigned space);
  void acquire(const EventStack& events, Node& tail, Index read);
  void acquire_from_heads(const EventStack& events, Node& tail, const Node& member, unsigned space);

  Clocks clocks_;
  bool splits_spaces_;
};

}  // namespace gpubmc::dpor
