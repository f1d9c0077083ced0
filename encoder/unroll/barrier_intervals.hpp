// The static order: the part of `hb` that the unroller is sure of. It is program order, launches, and (the reduction
// `phases`) the barriers and joins that every path takes. Those cut each thread into barrier intervals, as in
// GPUVerify, and time ticks at each. An access is stamped with its thread and time, and many stamps fold into one
// AccessEpoch, so that "did all of them happen before me?" costs the same for one earlier access as for 65,536.
#pragma once

#include <array>
#include <vector>

#include "core/ir/orders_and_scopes.hpp"
#include "core/support/ids.hpp"

namespace gpubmc::encoder {

// A grid or a host thread, numbered in the order started.
enum class LaunchId : uint32_t {};

using Time = uint32_t;
using IntervalStart = std::array<Time, 2>;  // by Space: all accesses before this time happen before now

// What the thread that is being unrolled knows to happen before it.
struct ThreadClock {
  LaunchId launch{};
  uint32_t thread = 0;
  uint32_t warp = 0;  // its first thread
  uint32_t warp_size = 1;
  uint32_t block = 0;  // its first thread
  uint32_t block_size = 1;
  const IntervalStart* warp_interval = nullptr;
  const IntervalStart* block_interval = nullptr;
  const std::vector<Time>* known = nullptr;  // by launch: its accesses before this time happen before now
};

// A summary of some accesses: the latest time of any, one of their threads, and how far from it the others are.
struct AccessEpoch {
  enum class Spread : uint8_t { Thread, Warp, Block, Launch, Several };
  Time time = 0;        // 0: there are none
  uint32_t thread = 0;  // Several: which of the lists in BarrierIntervals
  uint32_t launch : 24 = 0;
  Spread spread : 8 = Spread::Thread;
};

class BarrierIntervals {
 public:
  Time now() const { return now_; }
  Time tick() { return ++now_; }

  // In each of `spaces`.
  [[gnu::always_inline]] bool all_before(const AccessEpoch& epoch, const ThreadClock& me, Spaces spaces) const {
    if (epoch.time == 0 || (epoch.spread == AccessEpoch::Spread::Thread && epoch.thread == me.thread)) return true;
    if (epoch.spread == AccessEpoch::Spread::Several) return list_before(epoch, me, spaces);
    if (epoch.launch != index(me.launch))
      return epoch.launch < me.known->size() && epoch.time < (*me.known)[epoch.launch];
    const AccessEpoch::Spread reach = std::max<AccessEpoch::Spread>(epoch.spread, distance(epoch, me));
    return (reach <= AccessEpoch::Spread::Block && epoch.time < earliest(*me.block_interval, spaces)) ||
           (reach <= AccessEpoch::Spread::Warp && epoch.time < earliest(*me.warp_interval, spaces));
  }

  // Whether one of them is of the same launch. It may have been forgotten only for another one that is.
  bool any_of_launch(const AccessEpoch& epoch, const ThreadClock& me) const;

  // Those that happen before the new one are forgotten: whatever follows it follows them.
  [[gnu::always_inline]] void add(AccessEpoch& epoch, const ThreadClock& me, Spaces spaces) {
    // It stands for the whole block at this time already.
    if (epoch.time == now_ && epoch.spread == AccessEpoch::Spread::Block && epoch.thread - me.block < me.block_size)
      return;
    if (all_before(epoch, me, spaces)) {
      epoch = stamp(me);
    } else if (epoch.spread != AccessEpoch::Spread::Several && epoch.launch == index(me.launch)) {
      widen(epoch, me);
    } else {
      add_to_list(epoch, me);
    }
  }

 private:
  static Time earliest(const IntervalStart& start, Spaces spaces) {
    return spaces == Spaces::All ? std::min(start[0], start[1]) : start[spaces == Spaces::Shared ? 1 : 0];
  }
  static AccessEpoch::Spread distance(const AccessEpoch& epoch, const ThreadClock& me) {
    if (epoch.thread == me.thread) return AccessEpoch::Spread::Thread;
    if (epoch.thread - me.warp < me.warp_size) return AccessEpoch::Spread::Warp;
    return epoch.thread - me.block < me.block_size ? AccessEpoch::Spread::Block : AccessEpoch::Spread::Launch;
  }
  AccessEpoch stamp(const ThreadClock& me) const {
    return {now_, me.thread, index(me.launch), AccessEpoch::Spread::Thread};
  }
  [[gnu::always_inline]] void widen(AccessEpoch& epoch, const ThreadClock& me) const {
    epoch.spread = std::max<AccessEpoch::Spread>(epoch.spread, distance(epoch, me));
    epoch.time = now_;
  }
  bool list_before(const AccessEpoch& epoch, const ThreadClock& me, Spaces spaces) const;
  void add_to_list(AccessEpoch& epoch, const ThreadClock& me);

  Time now_ = 1;
  std::vector<std::vector<AccessEpoch>>
      lists_;  // one entry for each launch. Copies of a summary share it, so it only grows
};

}  // namespace gpubmc::encoder
