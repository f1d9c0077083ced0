#include "encoder/unroll/barrier_intervals.hpp"

#include <algorithm>

namespace gpubmc::encoder {

bool BarrierIntervals::list_before(const AccessEpoch& epoch, const ThreadClock& me, Spaces spaces) const {
  return std::ranges::all_of(lists_[epoch.thread],
                             [&](const AccessEpoch& part) { return all_before(part, me, spaces); });
}

bool BarrierIntervals::any_of_launch(const AccessEpoch& epoch, const ThreadClock& me) const {
  const auto is_mine = [&](const AccessEpoch& part) { return part.time != 0 && part.launch == index(me.launch); };
  return epoch.spread == AccessEpoch::Spread::Several ? std::ranges::any_of(lists_[epoch.thread], is_mine)
                                                      : is_mine(epoch);
}

void BarrierIntervals::add_to_list(AccessEpoch& epoch, const ThreadClock& me) {
  if (epoch.spread != AccessEpoch::Spread::Several) {
    lists_.push_back({epoch});
    epoch.thread = static_cast<uint32_t>(lists_.size() - 1);
    epoch.spread = AccessEpoch::Spread::Several;
  }
  std::vector<AccessEpoch>& list = lists_[epoch.thread];
  const auto own = std::find_if(list.rbegin(), list.rend(),
                                [&](const AccessEpoch& part) { return part.launch == index(me.launch); });
  if (own == list.rend()) {
    list.push_back(stamp(me));
  } else {
    widen(*own, me);
  }
}

}  // namespace gpubmc::encoder
