#include "encoder/unroll/clocked_order.hpp"

#include <algorithm>

namespace gpubmc::encoder {

Component ClockedOrder::add_actor(Component launch, Path path, const Place& place) {
  actors_.push_back({.launch = launch, .path = path, .place = place});
  return static_cast<Component>(actors_.size() - 1);
}

Component ClockedOrder::add_lanes(Component launch, const Place& place, const std::vector<Lane>& lanes) {
  actors_.push_back({launch, Path::Generic, false, static_cast<uint32_t>(arrivals_.size()), place});
  std::ranges::transform(lanes, std::back_inserter(arrivals_.emplace_back()), &Lane::arrival);
  return static_cast<Component>(actors_.size() - 1);
}

bool ClockedOrder::has(Needed need, Stamp earlier, const OrderedAccess& now) const {
  const Actor& actor = actors_[earlier.component];
  const std::span<const Stamp> sources = actor.is_simple ? std::span(&earlier, 1) : std::span(arrivals_[actor.lanes]);
  const auto are_known = [&](const Knowledge& knows, Component own) {
    return std::ranges::all_of(sources, [&](Stamp source) {
      if (need == Needed::Fence) return source.is_in(knows.fenced(now.space));
      if (source.component == own) return true;
      if (now.synchronises) return source.is_in(knows.hb(Space::Global)) && source.is_in(knows.hb(Space::Shared));
      return source.is_in(need == Needed::Xb ? knows.xb() : knows.hb(now.space));
    });
  };
  if (!now.by_any_lane) return are_known(now.standing.knows, now.standing.own);
  return std::ranges::all_of(now.standing.lanes,
                             [&](const Lane& lane) { return are_known(lane.knows, lane.arrival.component); });
}

bool ClockedOrder::precedes_slowly(Stamp earlier, const Accessor& first, const OrderedAccess& now) {
  const Standing& standing = now.standing;
  const Actor& actor = actors_[earlier.component];
  if (earlier == standing.now || earlier == standing.reads || (now.by_any_lane && earlier == standing.last_ordered))
    return true;
  if (now.by_any_lane && !actor.is_simple && actor.place == actors_[standing.by_any_lane.component].place) return true;
  // A join covers the agents of its launch, and is a proxy fence.
  if (actor.launch != standing.launch && has(Needed::Hb, {actor.launch, 1}, now)) return true;
  Needed need = needed(first, now.accessor, is_strict_);
  // An update reads what the first wrote.
  if (first.writes && now.updates) need = std::max(need, Needed::Hb);
  if (!has(need, earlier, now)) return false;
  if (now.by_any_lane) standing.last_ordered = earlier;
  const Needed strictly = needed(first, now.accessor, true);
  if (need != strictly && !concessions_.has(concession_for(now.accessor)) && !has(strictly, earlier, now))
    concessions_.add(concession_for(now.accessor));
  return true;
}

}  // namespace gpubmc::encoder
