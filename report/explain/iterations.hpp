// Says in which iteration of the user's loops an event lies. Of nested loops it names one, the one that tells most.
#pragma once

#include <optional>

#include "core/execution/execution.hpp"

namespace gpubmc::report {

class Iterations {
 public:
  Iterations(const Code& code, const Execution& execution);

  // From now on names the outermost loop that the two events share and in whose iterations they differ, if there is
  // one.
  void tell_apart(EventId first, EventId second);
  // Else the outermost loop that runs more than once. An agent's events count as in the iteration of its issue.
  std::optional<Iteration> of(EventId event) const;

 private:
  // The user's loops that do more than wait, the outermost first.
  std::vector<Iteration> round(EventId event) const;

  const Code& code_;
  const Execution& execution_;
  std::vector<bool> repeats_;  // by LoopId
  LoopId preferred_ = kNone<LoopId>;
};

}  // namespace gpubmc::report
