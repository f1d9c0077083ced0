#include "solver/dpor/locations.hpp"

#include <utility>

namespace gpubmc::dpor {
namespace {

uint64_t key_of(ObjectId object, int64_t word) { return (uint64_t{index(object)} << 40) + static_cast<uint64_t>(word); }

bool overlap(const Location& a, const Location& b) {
  const uint64_t gap = static_cast<uint64_t>(a.offset) - static_cast<uint64_t>(b.offset);
  return a.object == b.object && (gap < b.size || 0 - gap < a.size);
}

}  // namespace

void Locations::link_overlaps(LocationId id, int64_t word) {
  Location& added = locations_[index(id)];
  const auto found = by_word_.find(key_of(added.object, word));
  if (found == by_word_.end()) return;
  for (LocationId other = found->second; other != kNone<LocationId>; other = (*this)[other].neighbour) {
    if (other == id || !overlap(added, (*this)[other])) continue;
    added.overlaps.push_back(other);
    locations_[index(other)].overlaps.push_back(id);
  }
}

LocationId Locations::intern(ObjectId object, int64_t offset, unsigned size, Space space) {
  const int64_t word = offset >> 3;
  LocationId& first = by_word_.try_emplace(key_of(object, word), kNone<LocationId>).first->second;
  for (LocationId id = first; id != kNone<LocationId>; id = (*this)[id].neighbour) {
    const Location& known = (*this)[id];
    if (known.object == object && known.offset == offset && known.size == size) return id;
  }
  const auto id = make_id<LocationId>(locations_.size());
  locations_.push_back({.offset = offset,
                        .object = object,
                        .size = static_cast<uint8_t>(size),
                        .space = space,
                        .neighbour = std::exchange(first, id)});
  if (locations_.back().neighbour != kNone<LocationId>) link_overlaps(id, word);
  if (any_straddles_) link_overlaps(id, word - 1);
  if ((offset & 7) + size > 8) {
    any_straddles_ = true;
    link_overlaps(id, word + 1);
  }
  return id;
}

}  // namespace gpubmc::dpor
