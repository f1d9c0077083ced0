// A location is an exact extent of bytes: an object, an offset and a size. Each has a coherence order of its own, and
// lists the other locations that share bytes with it.
#pragma once

#include <unordered_map>
#include <vector>

#include "core/ir/scope_summary.hpp"
#include "core/support/ids.hpp"

namespace gpubmc::dpor {

enum class LocationId : uint32_t {};

struct Location {
  int64_t offset = 0;
  ObjectId object{};
  uint8_t size = 0;
  Space space = Space::Global;
  bool has_agents = false;  // an agent has accessed it in some execution
  // Of its atomic accesses in every execution so far. If all are inclusive, an atomic access can race only with a plain
  // one, and the race check skips the atomics.
  ScopeSummary atomics;
  LocationId neighbour = kNone<LocationId>;  // the next that starts in the same 8-byte word
  std::vector<LocationId> overlaps;
};

// The bytes of `here` that `there` has too, a bit for each. The two must overlap.
inline unsigned common_bytes(const Location& here, const Location& there) {
  const auto gap = static_cast<int64_t>(static_cast<uint64_t>(there.offset) - static_cast<uint64_t>(here.offset));
  const unsigned bytes = (1U << there.size) - 1;
  return (gap >= 0 ? bytes << gap : bytes >> -gap) & ((1U << here.size) - 1);
}

class Locations {
 public:
  LocationId intern(ObjectId object, int64_t offset, unsigned size, Space space);
  void note_atomic(LocationId id, Scope scope, const Place& place) { locations_[index(id)].atomics.add(scope, place); }
  void note_agent(LocationId id) { locations_[index(id)].has_agents = true; }

  const Location& operator[](LocationId id) const { return locations_[index(id)]; }
  // Calls `visit` on the location, and on each that overlaps it.
  template <class Visit>
  void for_each_overlapping(LocationId id, Visit visit) const {
    visit(id);
    for (const LocationId other : (*this)[id].overlaps) visit(other);
  }
  size_t size() const { return locations_.size(); }
  size_t bytes() const { return size() * (sizeof(Location) + 4 * sizeof(uint64_t)); }

 private:
  void link_overlaps(LocationId id, int64_t word);

  std::vector<Location> locations_;
  std::unordered_map<uint64_t, LocationId> by_word_;  // the head of a list of neighbours; words may share a key
  bool any_straddles_ = false;                        // some location lies in two words
};

}  // namespace gpubmc::dpor
