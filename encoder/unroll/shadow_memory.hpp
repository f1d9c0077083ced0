// Shadow memory for one object, as in a dynamic race detector (FastTrack): each cell summarises who has read and
// written it, so that an access is checked against all earlier ones by its address alone. If no access ever conflicts
// with one that is not statically before it, the order of unrolling is an order of execution for this object: it has no
// race, and every read has one possible source.
#pragma once

#include "encoder/program/extent.hpp"
#include "encoder/unroll/barrier_intervals.hpp"
#include "encoder/unroll/cells.hpp"

namespace gpubmc::encoder {

// Equal keys promise that two atomic writes are inclusive, have one extent if they overlap, are seen by nothing that
// runs beside them, and leave the same needed value in either order. Such writes do not conflict.
enum class CommutingKey : uint32_t {};
inline constexpr CommutingKey kNoKey{0};

struct ShadowAccess {
  const Extent& extent;
  bool writes = false;
  CommutingKey commuting_key = kNoKey;
  Spaces spaces = Spaces::All;   // in which earlier accesses must happen before it
  bool is_non_coherent = false;  // it conflicts with every earlier write of its own launch
};

class ShadowMemory {
 public:
  explicit ShadowMemory(uint32_t max_marked_cells) : max_marked_cells_(max_marked_cells) {}

  // Records the access. Returns an earlier thread that conflicts with it, or kNone.
  ThreadId touch(BarrierIntervals& intervals, const ThreadClock& me, const ShadowAccess& touch);
  // The same of a plain access to one whole cell. False, and nothing is recorded, if it is any other or conflicts.
  [[gnu::always_inline]] bool touch_cell(BarrierIntervals& intervals, const ThreadClock& me, int64_t offset,
                                         unsigned size, bool writes, Spaces spaces) {
    if (size != cells_.granule() || (offset & (size - 1)) != 0 || wide_range_.meets({offset, offset + (size - 1)}))
      return false;
    Accessors& cell = cells_[offset];
    if (cell.commuting_writers.time != 0 || !intervals.all_before(cell.writers, me, spaces) ||
        (writes && !intervals.all_before(cell.readers, me, spaces)))
      return false;
    intervals.add(writes ? cell.writers : cell.readers, me, spaces);
    intervals.add(writes ? anywhere_.writers : anywhere_.readers, me, spaces);
    return true;
  }
  // Records an access that is a node, for all_before alone.
  void note(BarrierIntervals& intervals, const ThreadClock& me) { intervals.add(nodes_, me, Spaces::Global); }
  // Whether every access to the object so far happens before now, as a Free needs.
  bool all_before(const BarrierIntervals& intervals, const ThreadClock& me) const;

 private:
  struct Accessors {
    AccessEpoch writers;
    AccessEpoch readers;
    AccessEpoch commuting_writers;
    CommutingKey commuting_key = kNoKey;  // of the commuting writers; kNoKey if theirs differ

    bool empty() const { return writers.time == 0 && readers.time == 0 && commuting_writers.time == 0; }
    const AccessEpoch* conflict(const BarrierIntervals& intervals, const ThreadClock& me,
                                const ShadowAccess& touch) const;
    void record(BarrierIntervals& intervals, const ThreadClock& me, const ShadowAccess& touch);
  };

  uint64_t max_marked_cells_;
  Cells<Accessors> cells_;
  Accessors anywhere_;  // every access
  Accessors wide_;      // those with too many possible addresses to mark each
  ByteRange wide_range_;
  AccessEpoch nodes_;
};

}  // namespace gpubmc::encoder
