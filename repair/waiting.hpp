// Making data atomic hides a race and orders nothing, but making a flag atomic is a true repair. This tells them apart
// by finding the reads on which loops wait: only their locations are made atomic without --promote-plain.
#pragma once

#include <set>

#include "core/ir/code.hpp"

namespace gpubmc::repair {

// The accesses that read one location again and again, and whose values decide whether a loop ends; and those loops.
struct Waiting {
  std::set<SiteId> reads;
  std::set<LoopId> loops;
};

Waiting waiting_in(const Code& code);

}  // namespace gpubmc::repair
