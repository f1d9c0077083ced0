// Which earlier reads a new write may revisit. Revisiting a read drops all that was added after it and does not lead to
// the write. Many graphs would give the same result, so only one may: that in which the read and all that is dropped
// were *added maximally*, each reading or becoming the last write in `co` of those before it and before the new write
// (Kokologiannakis, Marmanis, Gladstein and Vafeiadis, POPL 2022).
#pragma once

#include "solver/dpor/graph.hpp"

namespace gpubmc::dpor {

// A cursor over those reads, newest first. The graph must be the one just before the write at every call.
class Revisits {
 public:
  Revisits() = default;
  Revisits(const Graph& graph, const Move& write);

  // kNoEvent when there are no more.
  Index next(const Graph& graph);
  // Whether revisiting `read` removes the event at `at`.
  bool drops(const Graph& graph, Index read, Index at) const {
    return graph[at].stamp > graph[read].stamp && !leads_to_write(graph, at);
  }

 private:
  bool leads_to_write(const Graph& graph, Index at) const { return graph.hb().precedes(graph[at], writer_, causal_); }
  bool is_maximal(const Graph& graph, Index at) const;

  ThreadId writer_{};
  Clock causal_;
  Index read_ = kNoEvent;
  Index scanned_ = 0;             // the events from here on have been looked at
  uint64_t after_ = 0;            // a read's stamp must be greater
  uint64_t before_ = UINT64_MAX;  // and less
};

}  // namespace gpubmc::dpor
