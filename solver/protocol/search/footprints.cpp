#include "solver/protocol/search/footprints.hpp"

#include <algorithm>

namespace gpubmc::protocol {
namespace {

constexpr int64_t kWidestAccess = 8;

}  // namespace

FootprintId Footprints::intern(ClassId of, StepId step, const std::vector<uint64_t>& offsets) {
  Key key = offsets;
  append(key, of, step);
  const auto [number, is_new] = interner_.intern(key);
  const FootprintId id{number};
  if (!is_new) return id;
  const std::vector<Touch>& touches = footprints_.emplace_back(Footprint{of, &skeleton_[of][step]}).step->touches;
  std::map<std::tuple<Kind, int64_t, int64_t>, Use> uses;
  for (size_t at = 0; at < touches.size(); ++at) {
    const Touch& touch = touches[at];
    encoder::ByteRange bytes = touch.bytes;
    if (!offsets.empty()) {
      const encoder::ByteRange exact =
          encoder::concrete_extent(static_cast<int64_t>(offsets[at % offsets.size()]), touch.size).range;
      // Otherwise no execution gets here with these values.
      if (bytes.first <= exact.first && exact.first <= bytes.last) bytes = exact;
    }
    Use& use = uses.try_emplace({{touch.object, touch.writes, touch.is_strong}, bytes.first, bytes.last},
                                Use{id, bytes.last, touch.member, touch.thread})
                   .first->second;
    if (use.member != touch.member) use.member = kSeveral;
    if (use.thread != touch.thread) use.thread = kSeveral;
  }
  for (const auto& [where, use] : uses) add(std::get<0>(where), std::get<1>(where), use);
  return id;
}

void Footprints::add(const Kind& kind, int64_t first, const Use& use) {
  const bool is_narrow = encoder::ByteRange{first, use.last}.span() < kWidestAccess;
  (is_narrow ? uses_[kind].narrow : uses_[kind].wide).emplace(first, use);
  const auto [object, writes, is_strong] = kind;
  for (auto rivals = uses_.lower_bound({object, !writes, false});
       rivals != uses_.end() && std::get<0>(rivals->first) == object; ++rivals) {
    if (is_strong && std::get<2>(rivals->first)) continue;
    const auto compare = [&](const std::multimap<int64_t, Use>& others, int64_t from) {
      for (auto other = others.lower_bound(from); other != others.end() && other->first <= use.last; ++other) {
        if (other->second.last >= first) note_conflict(use, other->second);
      }
    };
    compare(rivals->second.narrow, std::max(first, INT64_MIN + kWidestAccess) - kWidestAccess);
    compare(rivals->second.wide, INT64_MIN);
  }
}

void Footprints::note_conflict(const Use& a, const Use& b) {
  Footprint& first = footprints_[index(a.footprint)];
  Footprint& second = footprints_[index(b.footprint)];
  const bool may_be_several = a.member == kSeveral || b.member == kSeveral;
  const bool may_be_one = first.of == second.of && (may_be_several || a.member == b.member);
  const bool between = first.of != second.of || may_be_several || a.member != b.member;
  const auto note = [&](Footprint& later, FootprintId earlier) {
    const bool frees = (*this)[earlier].step->node->kind == encoder::Node::Kind::Free;
    const bool within =
        may_be_one && (a.thread == kSeveral || a.thread != b.thread || (frees && a.footprint != b.footprint));
    if (!within && !between) return;
    Conflict& conflict = later.conflicts[earlier];
    conflict = {conflict.within_process || within, conflict.between_processes || between, frees};
  };
  note(first, b.footprint);
  note(second, a.footprint);
}

}  // namespace gpubmc::protocol
