#include "encoder/unroll/shadow_memory.hpp"

namespace gpubmc::encoder {

const AccessEpoch* ShadowMemory::Accessors::conflict(const BarrierIntervals& intervals, const ThreadClock& me,
                                                     const ShadowAccess& touch) const {
  if (!intervals.all_before(writers, me, touch.spaces)) return &writers;
  if (touch.is_non_coherent && intervals.any_of_launch(writers, me)) return &writers;
  if (touch.is_non_coherent && intervals.any_of_launch(commuting_writers, me)) return &commuting_writers;
  if (touch.writes && !intervals.all_before(readers, me, touch.spaces)) return &readers;
  const bool commutes = touch.commuting_key != kNoKey && touch.commuting_key == commuting_key;
  return commutes || intervals.all_before(commuting_writers, me, touch.spaces) ? nullptr : &commuting_writers;
}

void ShadowMemory::Accessors::record(BarrierIntervals& intervals, const ThreadClock& me, const ShadowAccess& touch) {
  if (touch.commuting_key == kNoKey) return intervals.add(touch.writes ? writers : readers, me, touch.spaces);
  const bool starts_afresh = intervals.all_before(commuting_writers, me, touch.spaces);
  commuting_key = starts_afresh || commuting_key == touch.commuting_key ? touch.commuting_key : kNoKey;
  intervals.add(commuting_writers, me, touch.spaces);
}

ThreadId ShadowMemory::touch(BarrierIntervals& intervals, const ThreadClock& me, const ShadowAccess& touch) {
  const Extent& extent = touch.extent;
  ThreadId rival = kNone<ThreadId>;
  const auto check = [&](const Accessors& earlier) {
    const AccessEpoch* epoch = earlier.conflict(intervals, me, touch);
    if (epoch != nullptr)
      rival = make_id<ThreadId>(epoch->spread == AccessEpoch::Spread::Several ? me.thread : epoch->thread);
  };
  if (extent.range.span() >= max_marked_cells_ * extent.alignment) {
    check(anywhere_);
    wide_.record(intervals, me, touch);
    wide_range_.include(extent.range);
  } else {
    if (wide_range_.meets(extent.range)) check(wide_);
    cells_.fit(extent.alignment, [](const Accessors& cell, unsigned, unsigned) { return cell; });
    for (uint64_t at = 0; at <= extent.range.span(); at += cells_.granule()) {
      Accessors& cell = cells_[extent.range.first + static_cast<int64_t>(at)];
      check(cell);
      cell.record(intervals, me, touch);
    }
  }
  anywhere_.record(intervals, me, touch);
  return rival;
}

bool ShadowMemory::all_before(const BarrierIntervals& intervals, const ThreadClock& me) const {
  const Extent whole;
  return anywhere_.conflict(intervals, me, {whole, true}) == nullptr && intervals.all_before(nodes_, me, Spaces::All);
}

}  // namespace gpubmc::encoder
