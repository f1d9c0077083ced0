// Which agents each wait of an execution would cover if commits and waits were edited. Agents always end and a wait
// changes no value, so the execution is kept and only the edges from agents to waits are drawn anew.
#pragma once

#include "repair/counterexample.hpp"

namespace gpubmc::repair {

struct Coverage {
  Queue queue = Queue::None;
  Awaited awaited = Awaited::Groups;
  // The Ends of the agents that no earlier wait of the thread covers. kNone stands for one that the execution lacks.
  SyncPoint ends;
};

// For the queues in which the two differ, by the event of each wait: an Await, or the marker of one that is inserted.
// An Await that is no longer made has Queue::None.
std::unordered_map<EventId, Coverage> coverage_under(const Candidates& candidates, const Trace& trace,
                                                     const std::vector<Slot>& before, const std::vector<Slot>& after);

}  // namespace gpubmc::repair
