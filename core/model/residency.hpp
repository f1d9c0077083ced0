// What --resident means on one execution. A launch has so many *places*. A block takes one when its first thread
// starts, and gives it up when its last thread ends. To take a place that another has left orders no memory.
#pragma once

#include "core/execution/context.hpp"
#include "core/execution/execution.hpp"

namespace gpubmc {

// The blocks of a launch at the end of an execution, each by its first thread.
struct Occupancy {
  std::vector<ThreadId> running;
  std::vector<ThreadId> unstarted;
};

Occupancy occupancy_of(const Execution& execution, const Grid& launch);

// Whether the finding's execution, or the part of it that leads to the finding, needs no more places. False only says
// that this execution does not show it. A launch that runs as an excerpt counts as fitting.
bool fits_in(uint32_t places, const Finding& finding);

// Whether each access, in the order of the events, comes after the last write so far in `co`.
bool is_in_interleaved_order(const Execution& execution);

// The hang of Options::resident: every thread that has started waits for ever, and each launch with blocks that have
// not started has no place free. Gives the threads that wait, those that spin first, or none if it is no such hang.
std::vector<ThreadId> stuck_in_places(const Code& code, const Options& options, const Execution& execution);

}  // namespace gpubmc
