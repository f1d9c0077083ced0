// Matches the arrivals at barriers into instances. An instance completes as a side effect of its last arrival, or of
// the exit of the last thread that it was waiting for, so the order of arrivals is never a choice to explore. Each
// change has an inverse, for backtracking.
#pragma once

#include <map>
#include <span>

#include "solver/dpor/hb_clocks.hpp"
#include "solver/dpor/thread_table.hpp"

namespace gpubmc::dpor {

// One use of a barrier, at which all participants have arrived.
struct BarrierInstance {
  Index completed_by = kNoEvent;  // an arrival or an exit
  uint32_t begin = 0;             // of its arrivals; see BarrierState::arrivals
  uint32_t size = 0;
  Past past;                    // the join of all arrivals, which each departure takes
  Spaces spaces = Spaces::All;  // those that every arrival names
  bool any_guessed = false;
  Index election = kNoEvent;  // the Depart that chose the winner of Exchange::Elect
  uint64_t count = 0;         // of the arrivals that offer a value other than 0
  uint64_t ballot = 0;        // their lanes
};

class BarrierState {
 public:
  // The rest of the graph: a barrier marks its arrivals, joins their clocks and puts threads to sleep. It is passed to
  // each call and not kept, so that a graph can be copied.
  struct GraphParts {
    const Steps& steps;
    EventStack& events;
    HbClocks& hb;
    ThreadTable& threads;

    const Step& step_of(Index at) const { return steps[events[at].step]; }
  };

  explicit BarrierState(const Setup& setup) : setup_(&setup) {}

  const BarrierInstance& instance(uint32_t number) const { return instances_[number]; }
  // Sorted by thread.
  std::span<const Index> arrivals(const BarrierInstance& instance) const {
    return std::span(arrivals_).subspan(instance.begin, instance.size);
  }
  bool has_counted_barriers() const { return !counted_.empty(); }
  // Whether the newest event, an arrival at a Counted barrier, could have taken part in the instance before its own.
  // The participants then depend on the order of arrivals, which is not explored.
  bool is_contended(const Steps& steps, const EventStack& events, const HbClocks& hb) const;
  size_t bytes() const { return blocks_.size() * sizeof(BlockCounts); }

  // Must follow each ThreadTable::start.
  void make_room(const ThreadTable& threads) { blocks_.resize(threads.id_limit()); }
  // These take the newest event. `exit` is for an End with Ending::Exited.
  void arrive(const GraphParts& graph, Index at);
  void undo_arrive(const GraphParts& graph, Index at);
  void depart(const GraphParts& graph, Index at);
  void undo_depart(const Node& departure, Index at) {
    if (Index& election = instances_[departure.barrier].election; election == at) election = kNoEvent;
  }
  void exit(const GraphParts& graph, Index at);
  void undo_exit(const GraphParts& graph, Index at);

 private:
  // Counting lets most arrivals at a block's barrier skip the look at every participant.
  struct BlockCounts {
    uint32_t exited = 0;
    std::array<uint32_t, 2> waiting{};  // by Participants, Block and Warp
  };

  BlockCounts& block_of(const Grid& grid, ThreadId thread) { return blocks_[index(grid.first_in_block(thread))]; }
  void try_complete(const GraphParts& graph, Index arrival);
  void complete(const GraphParts& graph, uint32_t begin, std::span<const Index> exits);
  void undo_completions(const GraphParts& graph, Index completed_by);

  const Setup* setup_;
  std::vector<BlockCounts> blocks_;  // by the id of the block's first thread
  std::vector<BarrierInstance> instances_;
  std::vector<Index> arrivals_;                                    // of one instance after another
  std::map<std::array<uint64_t, 3>, std::vector<Index>> counted_;  // every arrival at a Counted barrier, by its name
  std::vector<Index> exits_;                                       // scratch
};

}  // namespace gpubmc::dpor
