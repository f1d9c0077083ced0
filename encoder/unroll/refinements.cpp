#include "encoder/unroll/refinements.hpp"

#include <algorithm>

namespace gpubmc::encoder {

void ByteSet::add(ByteRange range) {
  auto run = runs_.upper_bound(range.last == INT64_MAX ? range.last : range.last + 1);
  while (run != runs_.begin()) {
    --run;
    if (run->second < range.first && run->second + 1 < range.first) break;
    range.include({run->first, run->second});
    run = runs_.erase(run);
  }
  runs_[range.first] = range.last;
}

void ByteSet::add(const ByteSet& other) {
  for (const auto& [first, last] : other.runs_) add(ByteRange{first, last});
}

bool ByteSet::meets(const ByteRange& range) const {
  const auto after = runs_.upper_bound(range.last);
  return after != runs_.begin() && std::prev(after)->second >= range.first;
}

bool ByteSet::covers(const ByteRange& range) const {
  const auto after = runs_.upper_bound(range.first);
  return after != runs_.begin() && std::prev(after)->second >= range.last;
}

// A chain of flags would reveal one more contended flag in each round, so after a few the whole object is taken.
void Refinements::add_contended(const std::map<ObjectId, ByteSet>& found, const Thresholds& thresholds) {
  for (const auto& [object, bytes] : found) {
    contended[object].add(bytes);
    if (++rounds_contended[object] >= thresholds.rounds_before_whole_object)
      contended[object].add(ByteRange::everything());
  }
}

}  // namespace gpubmc::encoder
