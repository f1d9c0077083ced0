#include "encoder/program/static_order.hpp"

namespace gpubmc::encoder {

bool StaticOrder::before(NodeId a, NodeId b, Space space) {
  if (a >= b) return false;
  if (program_[a].thread == program_[b].thread) return true;
  if (!crosses_threads_) return false;
  std::optional<Reach>& reach = reach_[static_cast<size_t>(space)];
  if (!reach) {
    reach = Reach{Segments(program_, space, {}), {}};
    reach->rows.resize(reach->segments.graph.size());
  }
  const Segments& segments = reach->segments;
  if (segments.run(a) == segments.run(b)) return true;
  const Vertex from = segments.exit(a);
  const Vertex to = segments.entry(b);
  if (from == kNowhere || to == kNowhere || from > to) return false;
  std::vector<bool>& row = reach->rows[from];
  if (row.empty()) {
    row.resize(segments.graph.size());
    row[from] = true;
    for (std::vector<Vertex> open{from}; !open.empty();) {
      const Vertex vertex = open.back();
      open.pop_back();
      for (const Arc& arc : segments.graph[vertex]) {
        if (arc.guard != kTrue || row[arc.to]) continue;
        row[arc.to] = true;
        open.push_back(arc.to);
      }
    }
  }
  return row[to];
}

}  // namespace gpubmc::encoder
