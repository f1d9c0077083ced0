#include "encoder/reduce/counter_phases.hpp"

#include <algorithm>

#include "encoder/program/substitution.hpp"

namespace gpubmc::encoder {
namespace {

constexpr size_t kMaxUpdates = 2048;
constexpr size_t kMaxPolls = 4;  // before one update

}  // namespace

std::vector<std::vector<NodeId>> waves_of(const Program& program, const std::vector<NodeId>& updates,
                                          const std::vector<NodeId>& polls, Term first, uint64_t step,
                                          const Budget& budget) {
  if (polls.empty() || updates.size() > kMaxUpdates) return {updates};
  std::unordered_map<ThreadId, std::vector<NodeId>> polls_of;
  for (const NodeId poll : polls) polls_of[program[poll].thread].push_back(poll);

  // By coherence, an update comes no earlier than what its thread has read. A poll that is not made prevents nothing.
  std::vector<std::pair<size_t, NodeId>> by_earliest;
  for (const NodeId update : updates) {
    budget.check();
    const std::vector<NodeId>& own = polls_of[program[update].thread];
    const std::span earlier(own.begin(), std::ranges::lower_bound(own, update));
    size_t earliest = 0;
    for (const NodeId poll : earlier.last(std::min(earlier.size(), kMaxPolls))) {
      const auto prevents = [&](size_t count) {
        return Substitution(*program.terms,
                            {{program[poll].loaded, first.plus(count * step)}})(program[update].writes) == kFalse;
      };
      size_t count = 0;
      while (count < updates.size() && prevents(count)) ++count;
      earliest = std::max(earliest, count);
    }
    by_earliest.emplace_back(earliest, update);
  }
  std::ranges::sort(by_earliest);

  std::vector<std::vector<NodeId>> waves;
  for (size_t at = 0; at < by_earliest.size(); ++at) {
    if (at == 0 || (by_earliest[at].first >= at && by_earliest[at - 1].first < at)) waves.emplace_back();
    waves.back().push_back(by_earliest[at].second);
  }
  for (std::vector<NodeId>& wave : waves) std::ranges::sort(wave);
  return waves;
}

}  // namespace gpubmc::encoder
