// Which host threads and grids, the *tasks*, happen before which, by starts and joins alone; and whether two that do
// not touch the same bytes. Tasks that follow each other share a chain, so clocks stay as short as streams are few.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/support/ids.hpp"
#include "solver/summary/algebra/integers.hpp"

namespace gpubmc::summary {

// By chain, the latest time that happens before.
using Clock = std::vector<uint32_t>;

void join(Clock& into, const Clock& other);
void meet(Clock& into, const Clock& other);
bool includes(const Clock& clock, const Clock& other);

class TaskOrder {
 public:
  // Of a task that is running. It takes a chain at its first access.
  struct Turn {
    std::optional<uint32_t> chain;
  };

  void begin(Turn& turn, const Clock& knows);
  // The site of an earlier access that conflicts with this one, and is not known to happen before it.
  std::optional<SiteId> touch(const Turn& turn, const Clock& knows, ObjectId object, Range bytes, bool writes,
                              SiteId site);
  // What another task learns of this one, when this starts it or has ended.
  Clock publish(const Turn& turn, Clock knows);
  void end(const Turn& turn);

  struct Usage {
    ObjectId object{};
    bool writes = false;
    Range bytes;
  };
  uint32_t chains() const { return static_cast<uint32_t>(chains_.size()); }
  // Of that chain and the later ones.
  Clock times_from(uint32_t chain) const;
  std::vector<Usage> usage_from(uint32_t chain) const;

 private:
  struct Chain {
    uint32_t time = 0;
    bool is_taken = false;
  };
  struct Use {
    uint32_t chain = 0;
    uint32_t time = 0;
    bool writes = false;
    SiteId site{};
    Range bytes;
  };

  std::vector<Chain> chains_;
  std::unordered_map<ObjectId, std::vector<Use>> uses_;
};

}  // namespace gpubmc::summary
