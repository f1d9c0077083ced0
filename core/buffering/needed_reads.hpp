// The reads whose values can reach a branch, an address or another thread's start, through registers and memory.
#pragma once

#include "core/buffering/targets.hpp"
#include "core/execution/finding.hpp"

namespace gpubmc {

struct NeededReads {
  std::vector<bool> by_instruction;
  std::set<Target> targets;

  bool has(const Instruction& read) const { return by_instruction[index(read.id)]; }
  bool may_see(const Target& written) const;
};

NeededReads needed_reads(const Code& code, const Targets& targets);

// Whether the accesses at the sites of these races go only to memory that no atomic touches and no needed read sees. A
// race between them changes nothing else, whatever it lets them read.
bool are_unobserved(const Code& code, const std::vector<Finding>& findings);

}  // namespace gpubmc
