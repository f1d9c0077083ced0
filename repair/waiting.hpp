// The reads on which loops wait. Only their locations are flags, which may be made atomic without --promote-plain.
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
