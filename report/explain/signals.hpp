// Tells the atomics by which threads signal, such as flags, tickets and locks, from those that only gather data, such
// as the bins of a histogram. A location is a signal if some thread looks at a value that it has read from it
// atomically.
#pragma once

#include <set>

#include "core/execution/execution.hpp"

namespace gpubmc::report {

class Signals {
 public:
  Signals(const Code& code, const Execution& execution);

  bool has(const Event& access) const {
    return access.barrier_use != BarrierUse::None || locations_.contains({access.object, access.offset});
  }

 private:
  std::set<std::pair<ObjectId, int64_t>> locations_;
};

}  // namespace gpubmc::report
