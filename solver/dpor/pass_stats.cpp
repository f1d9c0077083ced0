#include "solver/dpor/pass_stats.hpp"

#include <algorithm>

namespace gpubmc::dpor {

void PassStats::add(const PassStats& other) {
  executions += other.executions;
  blocked += other.blocked;
  revisits += other.revisits;
  work += other.work;
  most_events = std::max(most_events, other.most_events);
  any_uncut = any_uncut || other.any_uncut;
  any_gets_through = any_gets_through || other.any_gets_through;
  pruned = pruned || other.pruned;
  pruning_may_hide_race = pruning_may_hide_race || other.pruning_may_hide_race;
  guessed_narrow = guessed_narrow || other.guessed_narrow;
  for (const FindingKind kind : kFindingKinds) {
    if (other.stopped_by.has(kind)) stopped_by.add(kind);
  }
  concessions.add(other.concessions);
  unite(reached, other.reached);
  keep_least(guess, other.guess);
  keep_least(iterations_cut, other.iterations_cut);
  keep_least(length_cut, other.length_cut);
  keep_least(error, other.error);
  keep_least(incomplete, other.incomplete);
  keep_least(unconfirmed, other.unconfirmed);
  for (const auto& [state, count] : other.states) states[state] += count;
}

}  // namespace gpubmc::dpor
