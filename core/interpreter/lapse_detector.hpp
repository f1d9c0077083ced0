// Finds the accesses that may be lapses while an asynchronous execution grows. Axioms::lapse confirms them.
#pragma once

#include <set>

#include "core/interpreter/event_clocks.hpp"

namespace gpubmc {

class LapseDetector {
 public:
  LapseDetector(const Execution& execution, const EventClocks& clocks) : execution_(execution), clocks_(clocks) {}

  // Takes each event, once it has been entered, and gives the accesses that it shows to be lapses.
  std::vector<EventId> add(EventId id);

 private:
  struct Block {
    uint64_t exits = 0;
    bool has_exited = false;
    VectorClock before_exits;
    std::map<ThreadId, EventId> visits;  // the last access of each thread that needs it to be running
  };
  struct Barrier {
    bool is_live = false;
    std::vector<EventId> tests;  // that have passed in its current phase
  };

  bool misses_block(EventId id);
  bool misuses_barrier(EventId id);

  const Execution& execution_;
  const EventClocks& clocks_;
  std::unordered_map<uint32_t, Block> blocks_;
  std::map<std::pair<ObjectId, int64_t>, Barrier> barriers_;
};

}  // namespace gpubmc
