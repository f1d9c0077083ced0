#include "encoder/reduce/counter_phases.hpp"

#include <algorithm>

#include "encoder/program/substitution.hpp"

namespace gpubmc::encoder {

std::vector<std::vector<NodeId>> counter_phases(const Program& program, const std::vector<NodeId>& updates,
                                                const std::vector<NodeId>& polls, Term first, uint64_t step,
                                                const Context& context) {
  const Thresholds& thresholds = context.options.thresholds;
  if (polls.empty() || updates.size() > thresholds.followed_writes) return {updates};
  std::unordered_map<ThreadId, std::vector<NodeId>> polls_of;
  for (const NodeId poll : polls) polls_of[program[poll].thread].push_back(poll);

  // By coherence, an update comes no earlier than what its thread has read. A poll that is not made prevents nothing.
  std::vector<std::pair<size_t, NodeId>> by_earliest;
  for (const NodeId update : updates) {
    context.budget.check();
    const std::vector<NodeId>& own = polls_of[program[update].thread];
    const std::span earlier(own.begin(), std::ranges::lower_bound(own, update));
    size_t earliest = 0;
    for (const NodeId poll : earlier.last(std::min<size_t>(earlier.size(), thresholds.polls_per_update))) {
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

  std::vector<std::vector<NodeId>> phases;
  for (size_t at = 0; at < by_earliest.size(); ++at) {
    if (at == 0 || (by_earliest[at].first >= at && by_earliest[at - 1].first < at)) phases.emplace_back();
    phases.back().push_back(by_earliest[at].second);
  }
  for (std::vector<NodeId>& phase : phases) std::ranges::sort(phase);
  return phases;
}

}  // namespace gpubmc::encoder
