#include "encoder/unroll/block_lifetimes.hpp"

#include <algorithm>

namespace gpubmc::encoder {

bool BlockLifetime::visit(const Standing& standing, Stamp stamp, Term guard) {
  if (std::exchange(last_visit_, {stamp, guard}) == std::pair(stamp, guard)) return !is_finished_;
  visits_[{stamp.component, guard}] = stamp.time;
  return !is_finished_ && started != 0 && standing.knows.xb()[started] != 0;
}

void BlockLifetime::exit(uint32_t rank, const Standing& standing, Term paths) {
  exits_[rank].push_back({paths, standing.knows.xb()});
}

bool BlockLifetime::finish(Terms& terms) {
  is_finished_ = true;
  const auto exits = std::exchange(exits_, {});
  const auto visits = std::exchange(visits_, {});
  if (visits.empty() || exits.empty()) return true;
  VectorClock before_any;  // a thread's first exit knows the least
  for (const auto& [rank, own] : exits) before_any.join(own.front().xb);
  return std::ranges::all_of(visits, [&](const auto& visit) {
    const Stamp stamp{visit.first.first, visit.second};
    const auto outlasts = [&](const Exit& exit) {
      return stamp.is_in(exit.xb) || terms.both(visit.first.second, exit.paths) == kFalse;
    };
    return stamp.is_in(before_any) ||
           std::ranges::any_of(exits, [&](const auto& thread) { return std::ranges::all_of(thread.second, outlasts); });
  });
}

}  // namespace gpubmc::encoder
