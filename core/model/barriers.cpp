#include "core/model/barriers.hpp"

#include <algorithm>
#include <ranges>

namespace gpubmc {
namespace {

std::vector<ThreadId> released_by_count(const Execution& execution, const Arrival& arrival) {
  std::vector<ThreadId> released;
  for (const auto& [thread, state] : execution.threads) {
    if (state.ending == Ending::AtBarrier && same_barrier(state.arrival, arrival)) released.push_back(thread);
    if (released.size() == arrival.name[2]) return released;
  }
  return {};
}

}  // namespace

bool same_barrier(const Arrival& a, const Arrival& b) {
  if (a.participants != b.participants || a.name != b.name || a.is_aligned != b.is_aligned) return false;
  if (a.is_aligned) return a.instance == b.instance;
  return a.participants == Participants::Counted || a.exchange == b.exchange;
}

std::vector<ThreadId> participants_of(const Grid& grid, ThreadId thread, Participants participants, uint64_t mask,
                                      uint32_t warp_size) {
  const uint32_t first = index(grid.first_in_block(thread));
  const auto size = static_cast<uint32_t>(grid.threads.volume());
  const uint32_t rank = grid.rank_in_block(thread);
  const uint32_t begin = participants == Participants::Warp ? rank - rank % warp_size : 0;
  const uint32_t end = participants == Participants::Warp ? std::min(begin + warp_size, size) : size;
  std::vector<ThreadId> members;
  members.reserve(end - begin);
  for (uint32_t at = begin; at < end; ++at) {
    const auto member = make_id<ThreadId>(first + at);
    const bool is_named = participants != Participants::Warp || (mask >> (at - begin) & 1) != 0;
    if (is_named && (!grid.selection || grid.runs(member))) members.push_back(member);
  }
  return members;
}

std::vector<ThreadId> released_threads(const Code& code, const Options& options, const Execution& execution,
                                       ThreadId thread) {
  const Arrival& arrival = execution.threads.at(thread).arrival;
  if (arrival.participants == Participants::Counted) return released_by_count(execution, arrival);
  const auto participants =
      participants_of(execution.grid_of(thread), thread, arrival.participants, arrival.name[0], code.warp_size);
  std::vector<ThreadId> released;
  // Backwards, because threads tend to arrive in order: the first one missing is then found at once.
  for (const ThreadId member : std::views::reverse(participants)) {
    const auto found = execution.threads.find(member);
    if (found == execution.threads.end()) return {};
    const ThreadState& state = found->second;
    if (state.ending == Ending::Exited && excuses_exited(arrival.participants, options)) continue;
    if (state.ending != Ending::AtBarrier || !same_barrier(state.arrival, arrival)) return {};
    released.push_back(member);
  }
  std::ranges::reverse(released);
  // A lane that leaves itself out of its own mask waits for ever.
  if (!std::ranges::binary_search(released, thread)) return {};
  return released;
}

std::vector<std::optional<uint64_t>> exchanged_values(const Execution& execution, const std::vector<ThreadId>& released,
                                                      uint64_t elected) {
  const auto lane_of = [&](ThreadId thread) { return index(thread) - execution.threads.at(thread).place.warp; };
  const auto arrival_of = [&](ThreadId thread) -> const Arrival& { return execution.threads.at(thread).arrival; };
  uint64_t count = 0;
  uint64_t ballot = 0;
  for (const ThreadId thread : released) {
    if (arrival_of(thread).value == 0) continue;
    ++count;
    ballot |= uint64_t{1} << lane_of(thread) % 64;
  }
  std::vector<std::optional<uint64_t>> values;
  for (const ThreadId thread : released) {
    const Arrival& arrival = arrival_of(thread);
    std::optional<uint64_t> value = 0;
    if (arrival.exchange == Exchange::Count) value = count;
    if (arrival.exchange == Exchange::Ballot) value = ballot;
    if (arrival.exchange == Exchange::Elect) value = values.size() == elected % released.size();
    if (arrival.exchange == Exchange::Shuffle) {
      const auto source = std::ranges::find(released, arrival.lane, lane_of);
      value = source == released.end() ? std::nullopt : std::optional(arrival_of(*source).value);
    }
    values.push_back(value);
  }
  return values;
}

}  // namespace gpubmc
