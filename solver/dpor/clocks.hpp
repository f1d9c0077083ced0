// Vector clocks that share structure. A clock is a radix tree over thread ids, so a barrier or a join among thousands
// of threads costs what it changes and no more. Nodes live on a stack, which backtracking cuts.
#pragma once

#include <array>
#include <vector>

#include "core/support/ids.hpp"

namespace gpubmc::dpor {

// For each thread, how many of its events are known. The default knows none.
struct Clock {
  uint32_t root : 29 = 0;
  uint32_t height : 3 = 0;
  bool operator==(const Clock&) const = default;
};

class Clocks {
 public:
  // Builds one clock as a join of others. It changes in place every node made since it began, so only one Sum may be
  // under way at a time.
  class Sum {
   public:
    Sum(Clocks& clocks, Clock start) : clocks_(clocks), sum_(start), last_(start), first_own_(clocks.size()) {}

    void add(Clock other);
    void add(ThreadId thread, uint32_t serial);
    Clock clock() const { return sum_; }

   private:
    uint32_t own(uint32_t node);
    void grow(unsigned height);
    uint32_t join(uint32_t into, unsigned height, uint32_t other, unsigned other_height);

    Clocks& clocks_;
    Clock sum_;
    Clock last_;
    uint32_t first_own_;
  };

  uint32_t at(Clock clock, ThreadId thread) const {
    const uint32_t id = index(thread);
    if (clock.height == 0) return id < kFanOut ? nodes_[clock.root][id] : 0;
    return deep_at(clock, id);
  }

  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }
  // Keeps the first `size` nodes. Clocks made since there were so many become invalid.
  void cut(uint32_t size) { nodes_.erase(nodes_.begin() + size, nodes_.end()); }
  size_t bytes() const { return nodes_.size() * sizeof(Node); }

 private:
  static constexpr unsigned kBits = 4;
  static constexpr unsigned kFanOut = 1U << kBits;
  using Node = std::array<uint32_t, kFanOut>;  // serials in a leaf, else children

  static constexpr unsigned digit(uint32_t id, unsigned level) { return id >> (kBits * level) & (kFanOut - 1); }

  uint32_t deep_at(Clock clock, uint32_t id) const;

  std::vector<Node> nodes_{Node{}};  // the first is the empty tree of any height
};

}  // namespace gpubmc::dpor
