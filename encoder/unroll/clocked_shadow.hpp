// Shadow memory over the clocked order: each cell keeps its last write and the accesses since. As with
// shadow_memory.hpp, if no access conflicts with one that is not before it, the order of unrolling is an order of
// execution for the object.
#pragma once

#include "encoder/unroll/clocked_order.hpp"
#include "encoder/unroll/shadow_memory.hpp"

namespace gpubmc::encoder {

// That of the steps of a split barrier, tests included, which the PhaseResolver answers for.
inline constexpr CommutingKey kStepKey{UINT32_MAX};

struct ClockedAccess {
  const Extent& extent;
  OrderedAccess order;
  Stamp stamp;
  CommutingKey commuting_key = kNoKey;
  bool is_certain = false;  // a write that is made at this offset on every path that goes on
  bool is_non_coherent = false;
};

class ClockedShadow {
 public:
  explicit ClockedShadow(uint32_t max_marked_cells) : max_marked_cells_(max_marked_cells) {}

  // Records the access. False if an earlier one conflicts with it.
  bool touch(ClockedOrder& order, const ClockedAccess& access);

 private:
  struct Write {
    Stamp stamp;
    CommutingKey key = kNoKey;
  };
  struct Cell {
    Stamp write;                // the last that was certain, which stands for all before it
    std::vector<Write> writes;  // the others since
    std::vector<Stamp> reads;
    CommutingKey key = kNoKey;  // that all of `writes` have

    bool empty() const { return write.time == 0 && writes.empty() && reads.empty(); }
    bool admits(ClockedOrder& order, const ClockedAccess& access) const;
    void record(const ClockedAccess& access, bool replaces);
  };

  uint64_t max_marked_cells_;
  Cells<Cell> cells_;
  Cell anywhere_;  // every access
  Cell wide_;      // those with too many possible addresses to mark each
  ByteRange wide_range_;
};

}  // namespace gpubmc::encoder
