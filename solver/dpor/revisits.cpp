#include "solver/dpor/revisits.hpp"

#include <algorithm>
#include <utility>

namespace gpubmc::dpor {

Revisits::Revisits(const Graph& graph, const Move& write) : scanned_(graph.size()) {
  const Step& step = graph.steps()[write.step];
  writer_ = step.thread;
  causal_ = graph.past_of(writer_).causal;
  read_ = graph.events().history(step.location).last[static_cast<size_t>(Kind::Read)];
  if (!write.is_update) return;
  // Two updates cannot read from one write, so a revisit must remove the other one. It must then be of a read that is
  // older than that update, and none will do if the update leads to the new write.
  const Index competitor = graph.events().co_after(step.location, graph[graph.size() - 1].source);
  if (competitor != kNoEvent && graph[competitor].is_update) before_ = graph[competitor].stamp;
  if (before_ != UINT64_MAX && leads_to_write(graph, competitor)) read_ = kNoEvent;
}

// An access was added maximally if it reads, or is, the last in `co` of the *previous* writes: those added no later
// than it, and those that lead to the new write.
inline bool Revisits::is_maximal(const Graph& graph, Index at) const {
  const Node& node = graph[at];
  if (node.deviates) return false;
  const auto is_previous = [&](Index other) {
    return graph[other].stamp <= node.stamp || leads_to_write(graph, other);
  };
  const Index write = node.kind == Kind::Write ? at : node.source;
  if (write != kNoEvent && !is_previous(write)) return false;
  // Should a write further on in `co` be previous, the one before it is not maximal, and the scan has met that.
  const Index next = graph.events().co_after(node.location, write);
  return next == kNoEvent || !is_previous(next);
}

// The stack is in the order of the stamps, except that a revisited read lies just above its source. So whatever lies
// below a maximal read is older than it or leads to its source, and is kept.
Index Revisits::next(const Graph& graph) {
  while (read_ != kNoEvent) {
    const Index read = std::exchange(read_, graph[read_].earlier);
    if (graph[read].stamp >= before_ || leads_to_write(graph, read)) continue;
    while (scanned_ > read) {
      const Node& node = graph[--scanned_];
      if ((!node.is_access() && !node.deviates) || leads_to_write(graph, scanned_) || is_maximal(graph, scanned_))
        continue;
      const bool was_revisited =
          node.kind == Kind::Read && node.source != kNoEvent && graph[node.source].stamp > node.stamp;
      if (!was_revisited) return read_ = kNoEvent;
      // A read that has been revisited is not maximal, so it must be kept, and its source with it. Only reads that are
      // newer than those can still be revisited.
      after_ = std::max(after_, leads_to_write(graph, node.source) ? node.stamp : graph[node.source].stamp);
      if (after_ >= before_) return read_ = kNoEvent;
    }
    if (graph[read].stamp > after_) return read;
  }
  return kNoEvent;
}

}  // namespace gpubmc::dpor
