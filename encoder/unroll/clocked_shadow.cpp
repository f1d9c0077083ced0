#include "encoder/unroll/clocked_shadow.hpp"

#include <algorithm>

namespace gpubmc::encoder {
namespace {

constexpr size_t kShortList = 8;

// Of the accesses of one component the latest stands for all, since whatever knows it knows them. The others are
// dropped whenever the list is full, which bounds it at a constant cost for each access.
template <class Entry, class Key>
void add(std::vector<Entry>& list, const Entry& entry, Key key) {
  if (!list.empty() && key(list.back()) == key(entry)) {
    list.back() = entry;
    return;
  }
  if (list.size() == list.capacity() && list.size() >= kShortList) {
    std::ranges::stable_sort(list, {}, key);
    const auto kept =
        std::unique(list.rbegin(), list.rend(), [&](const Entry& a, const Entry& b) { return key(a) == key(b); });
    list.erase(list.begin(), kept.base());
    list.reserve(4 * list.size());
  }
  list.push_back(entry);
}

}  // namespace

bool ClockedShadow::Cell::admits(ClockedOrder& order, const ClockedAccess& access) const {
  const auto follows_write = [&](const Write& other) {
    if (access.is_non_coherent && order.is_of_launch(other.stamp, access.order.standing)) return false;
    return (other.key != kNoKey && other.key == access.commuting_key) ||
           order.precedes(other.stamp, true, other.key == kStepKey, access.order);
  };
  const auto follows_read = [&](Stamp read) { return order.precedes(read, false, false, access.order); };
  return (write.time == 0 || follows_write({write})) &&
         ((key != kNoKey && key == access.commuting_key) || std::ranges::all_of(writes, follows_write)) &&
         (!access.order.accessor.writes || std::ranges::all_of(reads, follows_read));
}

void ClockedShadow::Cell::record(const ClockedAccess& access, bool replaces) {
  if (!access.order.accessor.writes) {
    add(reads, access.stamp, [](Stamp stamp) { return stamp.component; });
  } else if (replaces) {
    write = access.stamp;
    writes.clear();
    reads.clear();
    key = kNoKey;
  } else {
    key = writes.empty() || key == access.commuting_key ? access.commuting_key : kNoKey;
    add(writes, {access.stamp, access.commuting_key},
        [](const Write& one) { return std::pair(one.stamp.component, one.key); });
  }
}

bool ClockedShadow::touch(ClockedOrder& order, const ClockedAccess& access) {
  const Extent& extent = access.extent;
  bool is_ordered = true;
  if (extent.range.span() >= max_marked_cells_ * extent.alignment && !extent.offset.is_constant()) {
    is_ordered = anywhere_.admits(order, access);
    wide_.record(access, false);
    wide_range_.include(extent.range);
  } else {
    is_ordered = !wide_range_.meets(extent.range) || wide_.admits(order, access);
    const bool replaces = access.is_certain && access.commuting_key == kNoKey && extent.offset.is_constant();
    cells_.fit(extent.alignment, [](const Cell& cell, unsigned, unsigned) { return cell; });
    for (uint64_t at = 0; at <= extent.range.span(); at += cells_.granule()) {
      Cell& cell = cells_[extent.range.first + static_cast<int64_t>(at)];
      is_ordered = is_ordered && cell.admits(order, access);
      cell.record(access, replaces);
    }
  }
  anywhere_.record(access, false);
  return is_ordered;
}

}  // namespace gpubmc::encoder
