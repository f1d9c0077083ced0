// What the accesses of a step touch, and with which others they conflict. A *footprint* covers the step in all members
// of its class, so that members stay interchangeable though each has data of its own.
#pragma once

#include <deque>
#include <map>

#include "solver/protocol/skeleton/interner.hpp"
#include "solver/protocol/skeleton/skeleton.hpp"

namespace gpubmc::protocol {

enum class FootprintId : uint32_t {};

struct Conflict {
  bool within_process = false;
  bool between_processes = false;
  bool is_after_free = false;  // no order excuses it
};

struct Footprint {
  ClassId of{};
  const Step* step = nullptr;
  std::map<FootprintId, Conflict> conflicts;  // with those that were made before this one is
};

class Footprints {
 public:
  explicit Footprints(const Skeleton& skeleton) : skeleton_(skeleton) {}

  // Without offsets, all bytes that the step may touch. Conflicts are kept up to date in both directions.
  FootprintId intern(ClassId of, StepId step, const std::vector<uint64_t>& offsets);
  const Footprint& operator[](FootprintId id) const { return footprints_[index(id)]; }

 private:
  static constexpr uint32_t kSeveral = UINT32_MAX;

  // The touches of one footprint that have the same bytes and kind.
  struct Use {
    FootprintId footprint{};
    int64_t last = 0;
    uint32_t member = 0;
    uint32_t thread = 0;
  };
  // By their first bytes.
  struct Uses {
    std::multimap<int64_t, Use> narrow;
    std::multimap<int64_t, Use> wide;
  };
  using Kind = std::tuple<ObjectId, bool, bool>;  // whether it writes, and whether it is strong

  void add(const Kind& kind, int64_t first, const Use& use);
  void note_conflict(const Use& a, const Use& b);

  const Skeleton& skeleton_;
  Interner interner_;
  std::deque<Footprint> footprints_;
  std::map<Kind, Uses> uses_;
};

}  // namespace gpubmc::protocol
