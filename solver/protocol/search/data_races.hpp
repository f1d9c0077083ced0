// The data races that a search may go on past. If one side of a race is data, no value that steers a thread rests on
// it, so the rest of the proof stands. They are listed by their sites, and the list may have more than can happen.
#pragma once

#include <set>

#include "solver/protocol/skeleton/skeleton.hpp"

namespace gpubmc::protocol {

using SitePairs = std::set<std::pair<SiteId, SiteId>>;

class DataRaces {
 public:
  // With none, no race is tolerated.
  explicit DataRaces(SitePairs* found) : found_(found) {}

  bool tolerate(const Step& a, const Step& b);

 private:
  SitePairs* found_;
  std::set<std::pair<const Step*, const Step*>> known_;
};

}  // namespace gpubmc::protocol
