// Where the lanes of a warp run together, those that spin keep all others of their warp waiting: at the loop's exit, or
// on the other side of a branch. The engines schedule lanes independently, so they give no proof if a lane polls a
// location that another lane of its warp writes outside that loop, unless
//   - the write happens before the poll, or
//   - the polling lane made the same write itself, at the same instance, so that the two made it together.
#pragma once

#include "core/ir/code.hpp"

namespace gpubmc {

class PollingLoops {
 public:
  explicit PollingLoops(const Code& code);

  // Whether it is an atomic read in a loop that can idle. False unless Code::lanes_run_together.
  bool polls(const Instruction& access) const;
  // Whether the write lies outside the innermost such loop of the poll.
  bool is_outside(const Instruction& write, const Instruction& poll) const;
  bool any() const { return any_; }
  // The reason for the verdict.
  std::string explain(const Instruction& write, const Instruction& poll) const;

 private:
  const Code* code_;
  std::vector<LoopId> loop_of_;  // by instruction: the innermost loop round it that can idle
  bool any_ = false;
};

}  // namespace gpubmc
