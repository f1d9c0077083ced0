// The releasing half of `sw`:   [⊒rel]; ([F]; po)?; rs; (rf ∩ incl)
//                     where rs = [W]; (po ∩ loc)?; [W atomic]; ((rf ∩ incl); rmw)*
#pragma once

#include <utility>

#include "core/execution/execution.hpp"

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

class ReleaseSequences {
 public:
  explicit ReleaseSequences(const Execution& execution) : execution_(execution) {}

  // Takes each event of the execution, in order.
  void add(EventId event);
  // The release writes and fences that the atomic `read` can synchronise with, nearest first.
  std::vector<EventId> heads(EventId read) const;

 private:
  EventId inclusive_source(EventId read) const;

  const Execution& execution_;
  std::unordered_map<ThreadId, std::vector<EventId>> releases_;
};

}  // namespace gpubmc
