// A pipeline is proved in two halves. The summary covers global memory for all blocks, and counts on no split barrier
// for order. The rest is a program of one block, or one cluster, whose index and arguments are unknown within their
// ranges, and which the SMT engine unrolls.
//
// That program has no global memory: a write is left out, and a read gives an unknown value unless the summary knows a
// constant. It lacks the branches that the summary shows no thread to take. An access that the summary has not
// examined faults unless it is to shared memory. So until something first goes wrong in an execution of the launch,
// each block does what the one block can, with at least its `hb`, and one of the halves has a finding at that point.
#pragma once

#include "solver/summary/decide/decider.hpp"
#include "solver/summary/run/summary.hpp"

namespace gpubmc::summary {

class OneBlock {
 public:
  // `stops` are the edges to the stops that the summary has not ruled out. Throws Declined.
  OneBlock(const Code& original, Algebra& algebra, const Launch& launch, const Handover& handover,
           std::span<const Edge* const> stops);

  const Code& code() const { return code_; }
  // That the launch has the block, the size and the arguments of this execution of code().
  Conjunction inputs_of(const Execution& execution) const;

 private:
  Algebra& algebra_;
  Code code_;
  // The entry writes each input to its own word of this object.
  ObjectId words_{};
  std::vector<std::pair<Form, unsigned>> inputs_;  // with their widths
};

}  // namespace gpubmc::summary
