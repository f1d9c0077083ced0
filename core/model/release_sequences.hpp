// The releasing half of `sw`:   [⊒rel]; ([F]; po)?; rs; (rf ∩ incl)
//                     where rs = [W]; (po ∩ loc)?; [W atomic]; ((rf ∩ incl); rmw)*
#pragma once

#include <utility>

#include "core/execution/execution.hpp"
#include "core/model/proxies.hpp"

namespace gpubmc {

// Of fences alike in scope and spaces, the nearest stands for all: the others reach it by `po`.
class FenceClasses {
 public:
  bool is_first_like(const Event& event) {
    const unsigned bit = 1U << (4 * static_cast<unsigned>(event.scope) + static_cast<unsigned>(event.spaces));
    return (std::exchange(seen_, seen_ | bit) & bit) == 0;
  }

 private:
  unsigned seen_ = 0;
};

// Whether the `rf` edge from a write to a read of the same extent is one that release sequences follow.
inline bool continues_sequence(const Event& write, const Event& read) {
  return inclusive(write, read) ||
         (is_shared_step(write.barrier_use, write.space) && is_shared_step(read.barrier_use, read.space));
}

class ReleaseSequences {
 public:
  explicit ReleaseSequences(const Execution& execution) : execution_(execution) {}

  // Takes each event of the execution, in order.
  void add(EventId event);
  // The release writes and fences that the atomic `read` can synchronise with, nearest first. The walk ends at the
  // member `known`.
  std::vector<EventId> heads(EventId read, EventId known = kNone<EventId>) const;

  // Those of one member of a sequence, in its own thread.
  void add_heads(EventId write, std::vector<EventId>& found) const;
  // The member that a read takes its value from, or kNone.
  EventId inclusive_source(EventId read) const;

 private:
  const Execution& execution_;
  std::unordered_map<ThreadId, std::vector<EventId>> releases_;
  std::unordered_map<ThreadId, std::vector<EventId>> fences_;  // among those
};

}  // namespace gpubmc
