#include "encoder/program/segments.hpp"

#include <algorithm>

namespace gpubmc::encoder {

Segments::Segments(const Program& program, std::optional<Space> space, const std::vector<bool>& pinned, bool with_exits)
    : entry_(program.nodes.size(), kNowhere), exit_(entry_), run_(entry_) {
  const size_t count = program.nodes.size();
  std::vector<bool> is_junction = pinned;
  is_junction.resize(count);
  for (const Agent& agent : program.agents) is_junction[index(agent.start)] = true;
  std::vector<uint32_t> previous(count, kNowhere);
  std::vector<uint32_t> next(count, kNowhere);
  const auto counts = [&](const Link& link) {
    return space ? names(link.spaces, *space) : with_exits || !link.awaits_exit;
  };
  for (const Link& link : program.links) {
    if (!counts(link)) continue;
    const uint32_t from = index(link.from);
    const uint32_t to = index(link.to);
    if (link.guard != kTrue || next[from] != kNowhere) is_junction[from] = true;
    if (link.guard != kTrue || previous[to] != kNowhere) is_junction[to] = true;
    next[from] = to;
    previous[to] = from;
  }
  for (uint32_t node = 0; node < count; ++node) {
    run_[node] = node;
    if (is_junction[node]) {
      entry_[node] = exit_[node] = static_cast<Vertex>(graph.size());
      graph.emplace_back();
    } else if (const uint32_t before = previous[node]; before != kNowhere) {
      entry_[node] = entry_[before];
      if (!is_junction[before]) run_[node] = run_[before];
    }
  }
  for (size_t node = count; node-- > 0;) {
    if (!is_junction[node] && next[node] != kNowhere) exit_[node] = exit_[next[node]];
  }
  for (const Link& link : program.links) {
    if (counts(link) && is_junction[index(link.from)] && exit(link.to) != kNowhere)
      graph[exit(link.from)].push_back({exit(link.to), link.guard});
  }
  for (size_t node = 0; space && node < count; ++node) {
    if (const uint32_t agent = program.nodes[node].agent; agent != kNoAgent)
      entry_[node] = exit(program.agents[agent].start);
  }
  for (std::vector<Arc>& arcs : graph) {
    std::ranges::sort(arcs);
    arcs.erase(std::unique(arcs.begin(), arcs.end()), arcs.end());
  }
}

}  // namespace gpubmc::encoder
