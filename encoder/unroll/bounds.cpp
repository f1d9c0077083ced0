#include "encoder/unroll/bounds.hpp"

#include <algorithm>

namespace gpubmc::encoder {
namespace {

constexpr uint64_t kFirstSteps = 1'000'000;
constexpr uint64_t kStepGrowth = 20;
constexpr uint64_t kMaxSteps = 400'000'000;
constexpr uint64_t kMaxIterations = 1 << 20;

}  // namespace

uint64_t Bounds::ceiling(BoundId bound) const {
  if (bound == kStepBound) return kMaxSteps;
  if (bound == kDepthBound) return 0;
  return options_.unroll ? *options_.unroll : kMaxIterations;
}

uint64_t Bounds::operator[](BoundId bound) const {
  if (const auto raised = refinements_.bounds.find(bound); raised != refinements_.bounds.end()) return raised->second;
  if (bound == kStepBound) return kFirstSteps;
  const bool may_only_spin = index(bound) < code_.loops.size() && code_.loops[index(bound)].can_idle;
  return std::min<uint64_t>(may_only_spin ? 0 : 2, ceiling(bound));
}

uint64_t Bounds::free_iterations(LoopId loop) const {
  return can_deepen(of(loop)) ? 16 * std::max<uint64_t>((*this)[of(loop)], 1) : UINT64_MAX;
}

void Bounds::deepen(BoundId bound) {
  const uint64_t now = (*this)[bound];
  // Slowly at first: the small bounds are those of contended loops, where each iteration enlarges the formula.
  const uint64_t next = bound == kStepBound ? now * kStepGrowth : now + std::max<uint64_t>(now / 2, 1);
  refinements_.bounds[bound] = std::min(next, ceiling(bound));
}

}  // namespace gpubmc::encoder
