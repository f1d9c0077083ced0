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

// A view, since most callers stop at the first one that they look at.
auto members_of(const Grid& grid, ThreadId thread, Participants participants, uint64_t mask, uint32_t warp_size) {
  const uint32_t first = index(grid.first_in_block(thread));
  const auto size = static_cast<uint32_t>(grid.threads.volume());
  const uint32_t rank = grid.rank_in_block(thread);
  const uint32_t begin = first + (participants == Participants::Warp ? rank - rank % warp_size : 0);
  const uint32_t end = participants == Participants::Warp ? std::min(begin + warp_size, first + size) : first + size;
  return std::views::iota(begin, end) | std::views::transform([](uint32_t at) { return make_id<ThreadId>(at); }) |
         std::views::filter([=, &grid](ThreadId member) {
           const bool is_named = participants != Participants::Warp || (mask >> (index(member) - begin) & 1) != 0;
           return is_named && (!grid.selection || grid.runs(member));
         });
}

}  // namespace

bool same_barrier(const Arrival& a, const Arrival& b) {
  if (a.participants != b.participants || a.name != b.name || a.is_aligned != b.is_aligned) return false;
  if (a.is_aligned) return a.instance == b.instance;
  return a.participants == Participants::Counted || a.exchange == b.exchange;
}

std::vector<ThreadId> participants_of(const Grid& grid, ThreadId thread, Participants participants, uint64_t mask,
                                      uint32_t warp_size) {
  auto members = members_of(grid, thread, participants, mask, warp_size);
  return {members.begin(), members.end()};
}

std::vector<ThreadId> released_threads(const Code& code, const Options& options, const Execution& execution,
                                       ThreadId thread) {
  const Arrival& arrival = execution.threads.at(thread).arrival;
  if (arrival.participants == Participants::Counted) return released_by_count(execution, arrival);
  auto participants =
      members_of(execution.grid_of(thread), thread, arrival.participants, arrival.name[0], code.warp_size);
  std::vector<ThreadId> released;
  // Backwards, because threads tend to arrive in order: the first one missing is then found at once.
  auto found = execution.threads.begin();
  for (const ThreadId member : std::views::reverse(participants)) {
    const bool is_neighbour = found != execution.threads.begin() && std::prev(found)->first == member;
    found = is_neighbour ? std::prev(found) : execution.threads.find(member);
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
