#include "solver/dpor/polling_lanes.hpp"

namespace gpubmc::dpor {
namespace {

bool has_made(const Graph& graph, Index last, Instance instance) {
  while (last != kNoEvent && graph.step_of(last).instance != instance) last = graph[last].po;
  return last != kNoEvent;
}

}  // namespace

std::optional<std::string> lane_waits_for_lane(const Graph& graph) {
  const PollingLoops& loops = graph.setup().polling;
  for (Index at = 0; at < graph.size(); ++at) {
    const Node& read = graph[at];
    if (read.kind != Kind::Read || !loops.polls(*graph.step_of(at).instruction)) continue;
    const Instruction& poll = *graph.step_of(at).instruction;
    for (Index write = graph.events().history(read.location).co_first; write != kNoEvent;
         write = graph[write].co_next) {
      const Step& step = graph.step_of(write);
      if (step.thread == read.thread || step.place != read.place || !loops.is_outside(*step.instruction, poll))
        continue;
      if (read.po != kNoEvent && graph.happens_before(write, read.po, graph.space_of(read.location))) continue;
      if (!has_made(graph, read.po, step.instance)) return loops.explain(*step.instruction, poll);
    }
  }
  return std::nullopt;
}

}  // namespace gpubmc::dpor
