#include "core/model/final_states.hpp"

#include <algorithm>
#include <set>

#include "core/model/barriers.hpp"

namespace gpubmc {
namespace {

using Byte = std::pair<ObjectId, uint64_t>;

Byte byte_of(const Event& access, unsigned at) { return {access.object, static_cast<uint64_t>(access.offset) + at}; }

// For each byte that a spinning thread watches, the last write that is not itself part of a wait.
std::map<Byte, EventId> last_real_writes(const Execution& execution) {
  std::map<Byte, EventId> last;
  std::vector<bool> waiting(execution.events.size());
  for (const auto& [thread, state] : execution.threads) {
    if (state.ending != Ending::Spinning) continue;
    for (const EventId access : state.idle_events) {
      waiting[index(access)] = true;
      for (unsigned at = 0; at < execution[access].size; ++at) last[byte_of(execution[access], at)] = kInitialValue;
    }
  }
  for (size_t id = 0; id < execution.events.size() && !last.empty(); ++id) {
    const Event& event = execution.events[id];
    if (event.kind != EventKind::Write || waiting[id]) continue;
    for (unsigned at = 0; at < event.size; ++at) {
      const auto found = last.find(byte_of(event, at));
      if (found != last.end() && execution.co_before(found->second, make_id<EventId>(id)))
        found->second = make_id<EventId>(id);
    }
  }
  return last;
}

bool is_settled(const ThreadState& state) {
  return state.ending == Ending::Exited || state.ending == Ending::AtBarrier || state.ending == Ending::Joining;
}

// One that waits for the whole grid, or for a kernel that it launched, may yet be set going from outside.
bool needs_its_block(const ThreadState& state) {
  return state.ending == Ending::Exited ||
         (state.ending == Ending::AtBarrier && state.arrival.participants != Participants::Counted);
}

class Endings {
 public:
  Endings(const Code& code, const Options& options, const Execution& execution)
      : code_(code), options_(options), execution_(execution) {}

  std::vector<Finding> findings() {
    uint64_t started = 0;
    for (const Grid& grid : execution_.grids) started += grid.size();
    const auto is_partial = [](const Grid& grid) { return grid.selection.has_value(); };
    bool all_wait = started == execution_.threads.size() && std::ranges::none_of(execution_.grids, is_partial);
    std::vector<ThreadId> spinning;
    std::vector<ThreadId> waiting;
    for (const auto& [thread, state] : execution_.threads) {
      if (state.ending == Ending::Assertion) add(FindingKind::Assertion, {thread});
      if (state.ending == Ending::Fault) add(FindingKind::InvalidAccess, {thread});
      if (state.ending == Ending::Mismatch) add(FindingKind::BarrierDivergence, {thread});
      if (state.ending == Ending::Spinning) (state.waits_for_members ? waiting : spinning).push_back(thread);
      if (state.ending == Ending::AtBarrier || state.ending == Ending::Joining) waiting.push_back(thread);
      all_wait = all_wait && (is_settled(state) || state.ending == Ending::Spinning);
    }
    all_wait = all_wait && unstuck_threads(execution_).empty();
    bool at_barrier = false;
    std::set<SiteId> lacking_members;
    for (const ThreadId thread : waiting) {
      if (state(thread).waits_for_members) {
        at_barrier = true;
        const auto may_yet_come = [&](ThreadId spinner) {
          return state(thread).ending != Ending::Joining || share_warpgroup(thread, spinner);
        };
        if (all_wait && std::ranges::none_of(spinning, may_yet_come) &&
            lacking_members.insert(state(thread).site).second)
          add(FindingKind::BarrierDivergence, {thread});
      }
      if (state(thread).ending != Ending::AtBarrier) continue;
      at_barrier = true;
      judge_barrier(thread, all_wait && spinning.empty());
    }
    // Threads that only join each other wait for ever too.
    const bool waits_for_ever = !spinning.empty() || (!waiting.empty() && !at_barrier);
    if (all_wait && waits_for_ever) {
      const size_t culprits = spinning.empty() ? waiting.size() : spinning.size();
      spinning.insert(spinning.end(), waiting.begin(), waiting.end());
      add_hangs(std::move(spinning), options_.all_findings ? culprits : 1);
    }
    return std::move(found_);
  }

 private:
  const ThreadState& state(ThreadId thread) const {
    static const ThreadState not_begun;
    const auto found = execution_.threads.find(thread);
    return found == execution_.threads.end() ? not_begun : found->second;
  }

  bool share_warpgroup(ThreadId a, ThreadId b) const {
    const uint32_t block = state(a).place.block;
    return block == state(b).place.block &&
           warpgroup_of(index(a) - block, code_.warp_size) == warpgroup_of(index(b) - block, code_.warp_size);
  }

  void add(FindingKind kind, std::vector<ThreadId> threads) { found_.push_back({kind, {}, std::move(threads)}); }

  // A hang is named by its first thread. Each site of the first `culprits` gets one, so that none hides behind another.
  void add_hangs(std::vector<ThreadId> threads, size_t culprits) {
    std::set<SiteId> named;
    for (size_t at = 0; at < culprits; ++at) {
      if (!named.insert(state(threads[at]).site).second) continue;
      std::swap(threads[0], threads[at]);
      add(FindingKind::Hang, threads);
    }
  }

  // A barrier of a whole block diverges as soon as one of its threads has exited or waits at another instance. The
  // participants of any other barrier may still come by way of other barriers, so it diverges only in a deadlock.
  void judge_barrier(ThreadId thread, bool deadlock) {
    const ThreadState& waiter = state(thread);
    const Arrival& arrival = waiter.arrival;
    const uint64_t lanes = arrival.participants == Participants::Block ? 0 : mix(waiter.place.warp, arrival.name[0]);
    const uint64_t group = mix(lanes, arrival.name[1]);
    if (!judged_.emplace(waiter.place.block, arrival.instance, group).second) return;
    const auto is_absent = [&](ThreadId other) {
      const ThreadState& mate = state(other);
      if (mate.ending == Ending::Exited) return !excuses_exited(arrival.participants, options_);
      return mate.ending == Ending::AtBarrier && !same_barrier(mate.arrival, arrival);
    };
    std::vector<ThreadId> participants;
    bool diverges = deadlock;
    if (arrival.participants == Participants::Counted) {
      for (const auto& [other, mate] : execution_.threads) {
        if (index(other) != 0 && !execution_.grids[mate.grid].is_agent() &&
            distance(mate.place, waiter.place) <= Scope::Block)
          participants.push_back(other);
      }
    } else {
      const Grid& grid = execution_.grid_of(thread);
      const auto block = participants_of(grid, thread, Participants::Block, 0, code_.warp_size);
      const auto dooms = [&](ThreadId other) {
        return is_absent(other) &&
               (state(other).ending == Ending::Exited || state(other).arrival.participants == Participants::Block);
      };
      diverges = deadlock ||
                 std::ranges::all_of(block, [&](ThreadId other) { return needs_its_block(state(other)); }) ||
                 (arrival.participants == Participants::Block && std::ranges::any_of(block, dooms));
      participants = participants_of(grid, thread, arrival.participants, arrival.name[0], code_.warp_size);
    }
    if (!diverges || !released_threads(code_, options_, execution_, thread).empty()) return;
    add(FindingKind::BarrierDivergence, {thread});
    const auto culprit = std::ranges::find_if(participants, is_absent);
    if (culprit != participants.end()) found_.back().threads.push_back(*culprit);
  }

  const Code& code_;
  const Options& options_;
  const Execution& execution_;
  std::set<std::tuple<uint32_t, Instance, uint64_t>> judged_;
  std::vector<Finding> found_;
};

}  // namespace

std::vector<ThreadId> unstuck_threads(const Execution& execution) {
  const std::map<Byte, EventId> last = last_real_writes(execution);
  const auto is_stale = [&](EventId access) {
    const Event& event = execution[access];
    for (unsigned at = 0; event.kind == EventKind::Read && at < event.size; ++at) {
      if (execution.co_before(event.sources[at], last.at(byte_of(event, at)))) return true;
    }
    return false;
  };
  std::vector<ThreadId> unstuck;
  for (const auto& [thread, state] : execution.threads) {
    if (state.ending == Ending::Spinning &&
        (state.idle_by_chance || std::ranges::any_of(state.idle_events, is_stale))) {
      unstuck.push_back(thread);
    }
  }
  return unstuck;
}

bool is_stuck(const Execution& execution, ThreadId thread) {
  return !std::ranges::binary_search(unstuck_threads(execution), thread);
}

std::vector<Finding> final_state_findings(const Code& code, const Options& options, const Execution& execution) {
  return Endings(code, options, execution).findings();
}

}  // namespace gpubmc
