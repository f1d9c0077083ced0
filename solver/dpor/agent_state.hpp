// The agents of an execution graph: their queues, which of them each wait covers, and which have yet to end. What a
// wait covers follows from its own past, so it is never a choice to explore. Each change has an inverse, for
// backtracking.
#pragma once

#include <set>

#include "solver/dpor/barrier_state.hpp"

namespace gpubmc::dpor {

class AgentState {
 public:
  explicit AgentState(const Setup& setup) : warp_size_(setup.code.warp_size) {}

  // The Issues of those that have not ended.
  const std::set<Index>& unfinished() const { return unfinished_; }
  // Those that the threads of a launch have issued, and whether all have exited.
  std::span<const ThreadId> of_launch(ThreadId launch) const;
  bool have_exited(ThreadId launch) const;
  // Whether the Await that a thread with this causal clock is about to make can return.
  bool can_return(const Step& await, Clock causal, const EventStack& events, const HbClocks& hb,
                  const ThreadTable& threads) const;
  // The Ends that an Await is the first of its thread to wait for.
  std::span<const Index> ends_before(const Node& await) const {
    return std::span(ends_).subspan(waits_[await.barrier].begin, waits_[await.barrier].size);
  }
  size_t bytes() const { return ends_.size() * sizeof(Index) + waits_.size() * sizeof(Wait); }

  // These take the newest event. The agent must have been started, and must not be removed before `undo_issue`.
  void issue(const BarrierState::GraphParts& graph, Index at);
  void undo_issue(const BarrierState::GraphParts& graph, Index at);
  void await(const BarrierState::GraphParts& graph, Index at);
  void undo_await(const BarrierState::GraphParts& graph, Index at);
  void end(const StartedGrid& agent, Ending ending);
  void undo_end(const StartedGrid& agent, Ending ending);

 private:
  struct Queued {
    Index issue = kNoEvent;
    ThreadId agent{};
    uint64_t group = 0;
    Instance instance{};
  };
  struct Launch {
    std::vector<ThreadId> agents;
    size_t exited = 0;
  };
  // The groups of a queue only rise, so its waits cover prefixes of it.
  struct Wait {
    uint32_t whole = 0;  // how many agents this wait and its thread's earlier ones cover wholly
    uint32_t reads = 0;  // and at least for their reads
    uint32_t previous = kNoEvent;
    uint32_t begin = 0;  // in ends_
    uint32_t size = 0;
  };

  std::span<const Queued> queue_of(ThreadId issuer, Queue queue) const;
  Wait last_wait(const Step& await) const;
  std::span<const Queued> newly_covered(const Step& await, Clock causal, const EventStack& events, const HbClocks& hb,
                                        const ThreadTable& threads) const;
  template <class Visit>
  bool for_each_partner(const Step& await, std::span<const Queued> covered, const ThreadTable& threads,
                        Visit visit) const;

  uint32_t warp_size_;
  std::unordered_map<uint64_t, std::vector<Queued>> queues_;  // by issuer and queue
  std::unordered_map<uint64_t, uint32_t> last_waits_;         // by waiter and queue
  std::unordered_map<ThreadId, Launch> launches_;
  std::vector<Wait> waits_;
  std::vector<Index> ends_;
  std::set<Index> unfinished_;
};

// The arrivals at the barrier after which a warp's agent was issued.
std::span<const Index> lanes_of(Index issue, const EventStack& events, const Steps& steps,
                                const BarrierState& barriers);

}  // namespace gpubmc::dpor
