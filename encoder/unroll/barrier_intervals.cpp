#include "encoder/unroll/barrier_intervals.hpp"

#include <algorithm>

namespace gpubmc::encoder {

bool Phases::list_before(const Users& users, const Viewpoint& me, Spaces spaces) const {
  return std::ranges::all_of(lists_[users.thread], [&](const Users& part) { return all_before(part, me, spaces); });
}

void Phases::add_to_list(Users& users, const Viewpoint& me) {
  if (users.spread != Users::Spread::Several) {
    lists_.push_back({users});
    users.thread = static_cast<uint32_t>(lists_.size() - 1);
    users.spread = Users::Spread::Several;
  }
  std::vector<Users>& list = lists_[users.thread];
  const auto own =
      std::find_if(list.rbegin(), list.rend(), [&](const Users& part) { return part.agent == index(me.agent); });
  if (own == list.rend()) {
    list.push_back(stamp(me));
  } else {
    widen(*own, me);
  }
}

}  // namespace gpubmc::encoder
