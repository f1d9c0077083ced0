// The reduction `phases`, for one object: who has touched which bytes, so that an access is matched against all earlier
// ones by its address alone. If no access ever conflicts, the order of unrolling is an order of execution for this
// object: it has no race, and every read has one possible source.
#pragma once

#include "encoder/program/program.hpp"
#include "encoder/unroll/barrier_intervals.hpp"
#include "encoder/unroll/cells.hpp"

namespace gpubmc::encoder {

// Equal keys promise that two atomic writes are inclusive, have one extent if they overlap, are seen by nothing that
// runs beside them, and leave the same needed value in either order. Such *blind* writes do not conflict.
enum class BlindKey : uint32_t {};
inline constexpr BlindKey kNotBlind{0};

struct Touch {
  const Extent& extent;
  bool writes = false;
  BlindKey blind = kNotBlind;
  Spaces spaces = Spaces::All;  // in which earlier accesses must happen before it
};

class Footprints {
 public:
  // Records the access. Returns an earlier thread that conflicts with it, or kNone.
  ThreadId touch(Phases& phases, const Viewpoint& me, const Touch& touch);
  // Records an access that is a node, for all_before alone.
  void note(Phases& phases, const Viewpoint& me) { phases.add(nodes_, me, Spaces::Global); }
  bool all_before(const Phases& phases, const Viewpoint& me) const;

 private:
  struct Footprint {
    Users writers;
    Users readers;
    Users blind_writers;
    BlindKey blind = kNotBlind;  // kNotBlind too when they differ

    bool empty() const { return writers.time == 0 && readers.time == 0 && blind_writers.time == 0; }
    const Users* conflict(const Phases& phases, const Viewpoint& me, const Touch& touch) const;
    void record(Phases& phases, const Viewpoint& me, const Touch& touch);
  };

  Cells<Footprint> cells_;
  Footprint anywhere_;  // every access
  Footprint wide_;      // those with too many possible addresses to mark each
  Hull wide_hull_;
  Users nodes_;
};

}  // namespace gpubmc::encoder
