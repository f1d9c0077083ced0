// A location is an exact extent of bytes. Each has a coherence order of its own; those that overlap know each other.
#pragma once

#include <unordered_map>
#include <vector>

#include "core/ir/orders_and_scopes.hpp"
#include "core/support/ids.hpp"

namespace gpubmc::dpor {

enum class LocationId : uint32_t {};

struct Location {
  int64_t offset = 0;
  ObjectId object{};
  uint8_t size = 0;
  Space space = Space::Global;
  bool has_atomics = false;
  // Of all atomic accesses that any execution has made: the narrowest scope, and how far they are from the first.
  Scope narrowest = Scope::System;
  Scope spread = Scope::Warp;
  Place first;
  LocationId neighbour = kNone<LocationId>;  // the next that starts in the same word
  std::vector<LocationId> overlaps;

  bool atomics_are_inclusive() const { return narrowest >= spread; }
};

class Locations {
 public:
  LocationId intern(ObjectId object, int64_t offset, unsigned size, Space space);
  void note_atomic(LocationId id, Scope scope, const Place& place);

  const Location& operator[](LocationId id) const { return locations_[index(id)]; }
  size_t size() const { return locations_.size(); }
  size_t bytes() const { return size() * (sizeof(Location) + 4 * sizeof(uint64_t)); }

 private:
  void link_overlaps(LocationId id, int64_t word);

  std::vector<Location> locations_;
  std::unordered_map<uint64_t, LocationId> by_word_;  // words may share a key
  bool any_straddles_ = false;
};

}  // namespace gpubmc::dpor
