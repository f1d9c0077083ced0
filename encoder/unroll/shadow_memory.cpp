#include "encoder/unroll/shadow_memory.hpp"

namespace gpubmc::encoder {
namespace {

constexpr uint64_t kMaxMarkedCells = 32;

}  // namespace

const Users* Footprints::Footprint::conflict(const Phases& phases, const Viewpoint& me, const Touch& touch) const {
  if (!phases.all_before(writers, me, touch.spaces)) return &writers;
  if (touch.writes && !phases.all_before(readers, me, touch.spaces)) return &readers;
  const bool commutes = touch.blind != kNotBlind && touch.blind == blind;
  return commutes || phases.all_before(blind_writers, me, touch.spaces) ? nullptr : &blind_writers;
}

void Footprints::Footprint::record(Phases& phases, const Viewpoint& me, const Touch& touch) {
  if (touch.blind == kNotBlind) return phases.add(touch.writes ? writers : readers, me, touch.spaces);
  const bool starts_afresh = phases.all_before(blind_writers, me, touch.spaces);
  blind = starts_afresh || blind == touch.blind ? touch.blind : kNotBlind;
  phases.add(blind_writers, me, touch.spaces);
}

ThreadId Footprints::touch(Phases& phases, const Viewpoint& me, const Touch& touch) {
  const Extent& extent = touch.extent;
  ThreadId rival = kNone<ThreadId>;
  const auto check = [&](const Footprint& earlier) {
    const Users* users = earlier.conflict(phases, me, touch);
    if (users != nullptr)
      rival = make_id<ThreadId>(users->spread == Users::Spread::Several ? me.thread : users->thread);
  };
  if (extent.hull.span() >= kMaxMarkedCells * extent.alignment) {
    check(anywhere_);
    wide_.record(phases, me, touch);
    wide_hull_.include(extent.hull);
  } else {
    if (wide_hull_.meets(extent.hull)) check(wide_);
    cells_.fit(extent.alignment, [](const Footprint& cell, unsigned, unsigned) { return cell; });
    for (uint64_t at = 0; at <= extent.hull.span(); at += cells_.granule()) {
      Footprint& cell = cells_[extent.hull.first + static_cast<int64_t>(at)];
      check(cell);
      cell.record(phases, me, touch);
    }
  }
  anywhere_.record(phases, me, touch);
  return rival;
}

bool Footprints::all_before(const Phases& phases, const Viewpoint& me) const {
  const Extent whole;
  return anywhere_.conflict(phases, me, {whole, true}) == nullptr && phases.all_before(nodes_, me, Spaces::All);
}

}  // namespace gpubmc::encoder
