// The order of an execution as it grows, in vector clocks: each thread and agent is a component, and its time is 1 more
// than the id of its latest event. `xb` and proxy fences are followed only in an asynchronous execution.
#pragma once

#include <memory>

#include "core/model/knowledge.hpp"
#include "core/model/release_sequences.hpp"

namespace gpubmc {

class EventClocks {
 public:
  explicit EventClocks(const Execution& execution) : execution_(execution), sequences_(execution) {}

  // Each event is first entered, which gives its thread what the event acquires, and then left.
  void enter(EventId id);
  void leave(EventId id);

  // These ask about an earlier event and the one that has been entered.
  bool happens_before(EventId earlier, const Event& now, Space space) const;
  bool executes_before(EventId earlier, const Event& now) const;
  // Of two accesses, as Axioms::is_ordered.
  bool is_ordered(EventId earlier, const Event& now) const;
  const VectorClock& xb(ThreadId thread) const { return threads_.at(thread).knows.xb(); }
  bool holds(const VectorClock& clock, EventId event) const;

 private:
  struct Thread {
    Knowledge knows;
    Knowledge followed;               // of an agent: all that it passes on in `hb`, besides itself
    std::vector<EventId> unacquired;  // atomic reads that a later fence may make synchronise
  };
  // The heads of the sequences of a barrier's step, joined by those that are inclusive with the same tails.
  struct Released {
    Scope scope{};
    Place place;
    Spaces spaces{};
    Knowledge knowledge;
  };

  void learn(Knowledge& knowledge, EventId event, Spaces spaces, bool in_xb) const;
  void acquire(Thread& thread, EventId read, const Event& tail);
  void pass(Thread& thread, const Event& event);
  void extend_sequence(EventId step);

  const Execution& execution_;
  ReleaseSequences sequences_;
  std::unordered_map<ThreadId, Thread> threads_;
  std::unordered_map<EventId, Knowledge> published_;  // at releases, and at events before a SyncPoint
  std::unordered_map<SyncPointId, Knowledge> passed_;
  std::unordered_map<EventId, std::vector<Released>> released_;
};

}  // namespace gpubmc
