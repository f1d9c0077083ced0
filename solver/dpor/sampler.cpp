#include "solver/dpor/sampler.hpp"

#include <algorithm>

namespace gpubmc::dpor {
namespace {

// The first few samples are the likeliest to find a bug, so they get as much work as the search; later ones get a small
// share.
constexpr uint64_t kEarlySamples = 24;
constexpr uint64_t kLateShare = 256;
constexpr uint64_t kWorkPerPoll = 64;
constexpr uint32_t kBound = 256;
constexpr uint32_t kLength = 1 << 18;

using Schedule = SampleStyle::Schedule;
constexpr std::array kStyles{
    SampleStyle{Schedule::Forward, 100},  SampleStyle{Schedule::Backward, 0}, SampleStyle{Schedule::InTurn, 0},
    SampleStyle{Schedule::Random, 0},     SampleStyle{Schedule::InTurn, 100}, SampleStyle{Schedule::Random, 30},
    SampleStyle{Schedule::Backward, 100},
};
static_assert(kStyles.size() % 2 != 0 && kStyles.size() % 3 != 0, "each style must meet each of the six guesses");

// The search itself runs agents at once. The length has no factor in common with the counts of styles and guesses.
using Agents = SampleStyle::Agents;
constexpr std::array kAgents{Agents::LastInOrder, Agents::AtOnce, Agents::LastReversed, Agents::Random, Agents::AtOnce};

}  // namespace

void Sampler::begin() {
  // Every other round keeps to zeros, the values that a program is likeliest to run far on.
  const uint64_t round = count_ / kStyles.size();
  setup_.pass = {.bound = setup_.options.unroll.value_or(kBound),
                 .length = kLength,
                 .length_is_final = true,
                 .guess = round % 2 == 0 ? 0 : static_cast<unsigned>(count_ % kGuesses)};
  SampleStyle style = kStyles[count_ % kStyles.size()];
  style.agents = kAgents[count_ % kAgents.size()];
  style.random = ++count_;
  sample_.emplace(setup_, findings_, style);
}

bool Sampler::keep_up(uint64_t work, uint64_t events, const Budget& budget) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return true;
  setup_.budget = &budget;
  searched_ += work;
  // Sampling waits until the search has done a few times the work of one execution, since a small search ends by then.
  const uint64_t head_start = setup_.tuning.work_before_sampling * (1 + events / 1024);
  if (searched_ <= head_start) return true;
  const uint64_t share = std::min(searched_ - head_start, kEarlySamples * events) + searched_ / kLateShare;
  while (sampled_ < share) {
    budget.check();
    if (!sample_) begin();
    const uint64_t before = sample_->work();
    const bool goes_on = sample_->run(kWorkPerPoll);
    sampled_ += sample_->work() - before + 1;
    if (sample_->is_done()) return false;
    if (!goes_on || sample_->bytes() > setup_.tuning.max_bytes) sample_.reset();
  }
  return true;
}

}  // namespace gpubmc::dpor
