#include "encoder/queries/polling_lanes.hpp"

#include <algorithm>

namespace gpubmc::encoder {

std::vector<WaitForLane> waits_for_lanes(Relations& relations, const PollingLoops& loops) {
  if (!loops.any()) return {};
  const Program& program = relations.program;
  Terms& terms = relations.terms;
  auto threads = program.nodes_by_thread();
  std::vector<WaitForLane> waits;
  for (const Stop& stop : program.stops) {
    if (stop.ending != Ending::Spinning) continue;
    relations.formula.budget().check();
    const std::vector<NodeId>& own = threads[stop.thread];
    const auto first = std::ranges::lower_bound(own, stop.first_node);
    for (auto read = first; read != own.end() && *read < stop.end_node; ++read) {
      const Node& poll = program[*read];
      if (!poll.reads() || !loops.polls(*poll.instruction) || !relations.locations().is_ordered(*read)) continue;
      for (const NodeId rival : relations.locations().rivals(*read)) {
        const Node& write = program[rival];
        if (!write.may_supply() || write.thread == poll.thread || write.place != poll.place ||
            !loops.is_outside(*write.instruction, *poll.instruction)) {
          continue;
        }
        Term holds = terms.both(terms.both(stop.guard, poll.guard), write.writes);
        holds = terms.both(holds, relations.locations().overlap(*read, rival));
        holds = terms.both(holds, !relations.has_seen(*read, rival));
        for (const NodeId earlier : std::span(own.begin(), first)) {
          if (program[earlier].instance == write.instance) holds = terms.both(holds, !program[earlier].guard);
        }
        if (holds != kFalse) waits.push_back({holds, poll.instruction, write.instruction});
      }
    }
  }
  return waits;
}

}  // namespace gpubmc::encoder
