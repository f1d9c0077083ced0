#include "repair/coverage.hpp"

#include <algorithm>

#include "repair/asynchronous_uses.hpp"

namespace gpubmc::repair {
namespace {

class QueueReplay {
 public:
  QueueReplay(const Candidates& candidates, const Trace& trace, const std::vector<Slot>& slots, Queue queue)
      : candidates_(candidates), trace_(trace), execution_(*trace.execution), slots_(slots), queue_(queue) {}

  void add_to(std::unordered_map<EventId, Coverage>& coverage) {
    // Lanes may reach an inserted wait before the first lane issues, so all issues are noted first.
    std::vector<Wait> waits;
    std::unordered_map<ThreadId, uint64_t> commits;
    for (const EventId id : trace_.queue_events[static_cast<size_t>(queue_)]) {
      const Event& event = execution_[id];
      uint64_t& count = commits[event.thread];
      if (event.kind == EventKind::Issue) {
        issued_[event.thread].push_back({id, count});
        continue;
      }
      const Slot* slot = candidates_.is_slot(event.site) ? &slots_[candidates_.number(event.site)] : nullptr;
      const bool is_marker = event.kind == EventKind::Fence;
      if (is_marker && slot->commits) ++count;
      const bool has_count = slot != nullptr && slot->tightness != 0;
      if (!is_marker && slot != nullptr && slot->is_inserted) {
        coverage[id] = {};
      } else if (!is_marker || has_count) {
        waits.push_back({id, slot != nullptr ? slot->awaited : event.awaited,
                         has_count ? pending_of(slot->tightness) : static_cast<uint64_t>(event.offset), count});
      }
    }
    for (const Wait& wait : waits) coverage[wait.event] = {queue_, wait.awaited, newly_covered(wait)};
  }

 private:
  struct Issued {
    EventId issue{};
    uint64_t group = 0;
  };

  struct Wait {
    EventId event{};
    Awaited awaited = Awaited::Groups;
    uint64_t pending = 0;
    uint64_t commits = 0;
  };

  EventId end_of(ThreadId issuer, size_t number) {
    const std::vector<Issued>& issued = issued_[issuer];
    const auto end = number < issued.size() ? trace_.ends.find(issued[number].issue) : trace_.ends.end();
    return end == trace_.ends.end() ? kNone<EventId> : end->second;
  }

  SyncPoint newly_covered(const Wait& wait) {
    const Event& event = execution_[wait.event];
    const ThreadId issuer = queue_ == Queue::Products ? make_id<ThreadId>(event.place.warp) : event.thread;
    const std::vector<Issued>& issued = issued_[issuer];
    auto& [read, finished] = covered_[event.thread];
    size_t& next = wait.awaited == Awaited::GroupReads ? read : finished;
    SyncPoint ends;
    for (; next < issued.size() && covers(wait.awaited, wait.pending, wait.commits, issued[next].group); ++next) {
      if (wait.awaited == Awaited::Everything && issued[next].issue > wait.event) break;
      ends.before.push_back(end_of(issuer, next));
      if (queue_ == Queue::Products) add_other_warps(event.place, next, ends);
    }
    read = std::max(read, finished);
    return ends;
  }

  void add_other_warps(const Place& place, size_t number, SyncPoint& ends) {
    const uint32_t lanes = candidates_.code.warp_size;
    const uint32_t first = place.warp - (place.warp - place.block) % (kWarpsPerWarpgroup * lanes);
    for (uint32_t warp = first; warp < first + kWarpsPerWarpgroup * lanes; warp += lanes) {
      if (warp != place.warp) ends.outlasted.push_back(end_of(make_id<ThreadId>(warp), number));
    }
  }

  const Candidates& candidates_;
  const Trace& trace_;
  const Execution& execution_;
  const std::vector<Slot>& slots_;
  Queue queue_;
  std::map<ThreadId, std::vector<Issued>> issued_;
  // For each thread, how many agents its waits have covered as far as their reads, and wholly.
  std::unordered_map<ThreadId, std::pair<size_t, size_t>> covered_;
};

}  // namespace

std::unordered_map<EventId, Coverage> coverage_under(const Candidates& candidates, const Trace& trace,
                                                     const std::vector<Slot>& before, const std::vector<Slot>& after) {
  std::unordered_map<EventId, Coverage> coverage;
  for (const Queue queue : kWaitedQueues) {
    const auto is_alike = [&](const Slot& was, const Slot& now) {
      return now.queue != queue ||
             (was.commits == now.commits && was.tightness == now.tightness && was.awaited == now.awaited);
    };
    if (!std::ranges::equal(before, after, is_alike)) QueueReplay(candidates, trace, after, queue).add_to(coverage);
  }
  return coverage;
}

}  // namespace gpubmc::repair
