// A split barrier is a word of memory: Update::Phase arrives at it, and Op::Test asks whether a phase has completed.
// PTX's mbarriers, libcu++'s barriers, and the numbered and cluster barriers are all of this kind.
#pragma once

#include <cstdint>

#include "core/ir/orders_and_scopes.hpp"

namespace gpubmc {

// What an access is to a split barrier. Init and Inval are plain stores of the whole word.
enum class BarrierUse : uint8_t {
  None,
  Init,
  Inval,
  Step,         // an Update::Phase or a Test. A test compares parities
  BuiltinStep,  // the same of a GPU's own barrier. A test compares whole numbers, and to wait for ever is a divergence
};

constexpr bool is_step(BarrierUse use) { return use >= BarrierUse::Step; }

// Steps of a barrier in shared memory continue each other's release sequences whatever their scopes. By default they
// have no scope race either.
constexpr bool is_shared_step(BarrierUse use, Space space) { return is_step(use) && space == Space::Shared; }

struct BitField {
  unsigned from = 0;
  unsigned width = 0;

  constexpr uint64_t mask() const { return (uint64_t{1} << width) - 1; }
  constexpr uint64_t of(uint64_t word) const { return word >> from & mask(); }
  constexpr int64_t signed_of(uint64_t word) const {
    return static_cast<int64_t>(word << (64 - from - width)) >> (64 - width);
  }
  constexpr uint64_t holding(uint64_t value) const { return (value & mask()) << from; }
};

// The word of a barrier.
namespace phase_word {
inline constexpr BitField kPending{0, 16};
inline constexpr BitField kExpected{16, 16};
inline constexpr BitField kBytes{32, 21};  // that are owed; signed
inline constexpr BitField kPhase{53, 9};   // wrapping
inline constexpr BitField kTag{62, 2};     // 1 while it is live
}  // namespace phase_word

// The operand of an Update::Phase. The update gives the old word, of which a program may use the tag and the phase, and
// the counts only to check that the step is in range. Any other use must be declared by kRevealsCount.
namespace phase_step {
inline constexpr BitField kArrivals{0, 16};
// If not 0, a word of zeros stands for a new barrier that expects so many. All steps of one word must give the same.
inline constexpr BitField kFreshCount{16, 16};
inline constexpr BitField kBytes{32, 21};      // added to those owed; signed
inline constexpr BitField kDrops{53, 1};       // the arrivals also leave the expected count
inline constexpr BitField kIncrements{54, 1};  // the pending count
inline constexpr BitField kMustNotComplete{55, 1};
inline constexpr BitField kRevealsCount{56, 1};
// The drop of a thread that has arrived in a phase of parity kArrivedIn. It is no second arrival in that phase.
inline constexpr BitField kIsLate{57, 1};
inline constexpr BitField kArrivedIn{58, 1};
}  // namespace phase_step

constexpr uint64_t new_barrier(uint64_t count) {
  using namespace phase_word;
  return kTag.holding(1) | kExpected.holding(count) | kPending.holding(count);
}

constexpr bool is_live(uint64_t word) { return phase_word::kTag.of(word) == 1; }

constexpr uint64_t after_step(uint64_t word, uint64_t step) {
  using namespace phase_word;
  if (word == 0 && phase_step::kFreshCount.of(step) != 0) word = new_barrier(phase_step::kFreshCount.of(step));
  const uint64_t arrivals = phase_step::kArrivals.of(step);
  const bool has_arrived = phase_step::kIsLate.of(step) != 0 && kPhase.of(word) % 2 == phase_step::kArrivedIn.of(step);
  const uint64_t expected = kExpected.of(word) - phase_step::kDrops.of(step) * arrivals;
  const uint64_t pending = kPending.of(word) + phase_step::kIncrements.of(step) - (has_arrived ? 0 : arrivals);
  const uint64_t owed = kPending.holding(pending) | kBytes.holding(kBytes.of(word) + phase_step::kBytes.of(step));
  return kTag.holding(kTag.of(word)) | kExpected.holding(expected) |
         kPhase.holding(kPhase.of(word) + (owed == 0 ? 1 : 0)) | (owed == 0 ? kPending.holding(expected) : owed);
}

// The bits of a phase's number that a test compares.
constexpr uint64_t tested_bits(BarrierUse use) { return use == BarrierUse::Step ? 1 : phase_word::kPhase.mask(); }

// Whether a test for the completion of `phase` succeeds on this word.
constexpr bool passes(BarrierUse use, uint64_t word, uint64_t phase) {
  return ((phase_word::kPhase.of(word) ^ phase) & tested_bits(use)) != 0;
}

}  // namespace gpubmc
