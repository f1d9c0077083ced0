// What an engine answers when asked for every final state of a program, as a litmus test asks.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/execution/finding.hpp"

namespace gpubmc {

// Up to eight bytes of a static object. Its final value is, byte by byte, that of the last write in `co`.
struct Observed {
  ObjectId object{};
  int64_t offset = 0;
  unsigned size = 0;
};

struct Outcomes {
  // One value for each Observed, over the complete executions (every thread has exited), racy ones included.
  std::set<std::vector<uint64_t>> states;
  FindingKinds kinds;                  // those found in any execution, complete or not
  std::optional<uint64_t> executions;  // complete ones, if the engine counts them
  std::string incomplete_reason;       // if not empty, why the rest is only a part of the answer
  std::map<std::vector<uint64_t>, uint64_t> executions_by_state;  // if the engine counts them
};

}  // namespace gpubmc
