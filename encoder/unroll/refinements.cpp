#include "encoder/unroll/refinements.hpp"

#include <algorithm>

namespace gpubmc::encoder {
namespace {

// A chain of flags would otherwise give up one link in each round.
constexpr unsigned kRoundsBeforeWholeObject = 4;

constexpr uint64_t kFirstSteps = 1'000'000;
constexpr uint64_t kStepGrowth = 20;
constexpr uint64_t kMaxSteps = 400'000'000;
constexpr uint64_t kMaxIterations = 1 << 20;

}  // namespace

void ByteSet::add(Hull hull) {
  auto run = runs_.upper_bound(hull.last == INT64_MAX ? hull.last : hull.last + 1);
  while (run != runs_.begin()) {
    --run;
    if (run->second < hull.first && run->second + 1 < hull.first) break;
    hull.include({run->first, run->second});
    run = runs_.erase(run);
  }
  runs_[hull.first] = hull.last;
}

void ByteSet::add(const ByteSet& other) {
  for (const auto& [first, last] : other.runs_) add(Hull{first, last});
}

bool ByteSet::meets(const Hull& hull) const {
  const auto after = runs_.upper_bound(hull.last);
  return after != runs_.begin() && std::prev(after)->second >= hull.first;
}

bool ByteSet::covers(const Hull& hull) const {
  const auto after = runs_.upper_bound(hull.first);
  return after != runs_.begin() && std::prev(after)->second >= hull.last;
}

void Lessons::add_contended(const std::map<ObjectId, ByteSet>& found) {
  for (const auto& [object, bytes] : found) {
    contended[object].add(bytes);
    if (++rounds_contended[object] >= kRoundsBeforeWholeObject) contended[object].add(Hull::everything());
  }
}

uint64_t Bounds::ceiling(BoundId bound) const {
  if (bound == kStepBound) return kMaxSteps;
  if (bound == kDepthBound) return 0;
  return options_.unroll ? *options_.unroll : kMaxIterations;
}

uint64_t Bounds::operator[](BoundId bound) const {
  if (const auto learnt = lessons_.bounds.find(bound); learnt != lessons_.bounds.end()) return learnt->second;
  if (bound == kStepBound) return kFirstSteps;
  const bool may_only_spin = index(bound) < code_.loops.size() && code_.loops[index(bound)].can_idle;
  return std::min<uint64_t>(may_only_spin ? 0 : 2, ceiling(bound));
}

uint64_t Bounds::free_iterations(LoopId loop) const {
  return can_deepen(of(loop)) ? 16 * std::max<uint64_t>((*this)[of(loop)], 1) : UINT64_MAX;
}

void Bounds::deepen(BoundId bound) {
  const uint64_t now = (*this)[bound];
  // Slowly at first: the small bounds are those of contended loops, where each iteration is dear.
  const uint64_t next = bound == kStepBound ? now * kStepGrowth : now + std::max<uint64_t>(now / 2, 1);
  lessons_.bounds[bound] = std::min(next, ceiling(bound));
}

}  // namespace gpubmc::encoder
