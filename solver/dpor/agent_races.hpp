// The races in which an agent makes one of the two accesses; core/model/proxies.hpp says what each pair needs.
//
// No graph is extended beyond such a race if an access of it is plain. So an agent's plain access follows in `xb` all
// conflicting ones below it on the stack, and it reads or becomes the last write without a choice or a revisit.
#pragma once

#include "core/execution/concessions.hpp"
#include "solver/dpor/graph.hpp"

namespace gpubmc::dpor {

struct Race {
  FindingKind kind{};
  Index earlier = kNoEvent;
};

// Of the access that is at `at`, or would be, with those below it. Adds the concessions that pairs without a race need.
std::vector<Race> agent_races(const Graph& graph, const Node& access, Index at, Concessions& concessions);

// Whether two accesses that `hb` does not order are no race for the usual check to report: one is an agent's, agents
// have written all their common bytes in between, or they are steps of a barrier and that is conceded.
bool is_excused(const Graph& graph, Index earlier, const Node& access, Index at, Concessions& concessions);

}  // namespace gpubmc::dpor
