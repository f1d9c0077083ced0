// The execution graph under construction. It keeps its parts in step as events are pushed and cut: the events with
// `rf` and `co` (EventStack), their clocks (HbClocks), the threads (ThreadTable), the barriers (BarrierState) and the
// agents (AgentState). It also answers the questions that need several of them, such as which accesses `hb` leaves
// unordered.
#pragma once

#include "solver/dpor/agent_state.hpp"

namespace gpubmc::dpor {

struct Allocation {
  ObjectInfo info;
  Index allocated = kNoEvent;
  Index freed = kNoEvent;  // the first Free
};

// The accesses that need a block to be running, and how many of its threads have exited.
struct BlockLife {
  std::vector<Index> visits;
  uint32_t exited = 0;
};

class Graph {
 public:
  explicit Graph(const Setup& setup);

  const Setup& setup() const { return *setup_; }
  Steps& steps() { return steps_; }
  const Steps& steps() const { return steps_; }
  const EventStack& events() const { return events_; }
  const HbClocks& hb() const { return hb_; }
  const ThreadTable& threads() const { return threads_; }
  const BarrierState& barriers() const { return barriers_; }
  const AgentState& agents() const { return agents_; }
  bool is_asynchronous() const { return is_asynchronous_; }
  // These two are kept only for asynchronous programs. Spawns and Joins count as proxy fences.
  const std::vector<Index>& proxy_fences() const { return proxy_fences_; }
  const BlockLife& life_of(ThreadId block) const { return lives_.at(block); }
  // For temporary clocks, which must be cut again before the graph changes.
  Clocks& clocks() { return hb_.store(); }

  Index size() const { return events_.size(); }
  const Node& operator[](Index at) const { return events_[at]; }
  const Step& step_of(Index at) const { return steps_[events_[at].step]; }
  const Location& location(LocationId id) const { return steps_.locations()[id]; }
  size_t bytes() const;

  void push(const Move& move);
  // Removes all but the first `size` events, and undoes their effects on every part.
  void cut(Index size) {
    while (events_.size() > size) pop();
  }
  // The next step of a thread whose last event ends a step: not an Arrive, nor the read of an update.
  StepId next_step(ThreadId thread);
  // Whether a Join or an Await is over. True of any other step.
  bool can_take(const Step& step) const;

  // Order.
  unsigned space_of(LocationId id) const { return hb_.space_of(steps_.locations(), id); }
  // The clocks with which the thread's next event starts.
  const Past& past_of(ThreadId thread) const {
    const Index last = threads_.last_of(thread);
    return last != kNoEvent ? events_[last].past : threads_.started_of(thread).past;
  }
  bool happens_before(Index a, Index b, unsigned space) const {
    return a < b && hb_.happens_before(events_[a], events_[b].thread, events_[b].past.hb[space]);
  }
  // Whether the write, or a read of it, happens before the thread's next event. Coherence then keeps that event from
  // reading an older write, or from being placed before this one in `co`.
  // So it does if an agent's plain write is, or follows, this one, unless that event races with the agent.
  bool has_observed(ThreadId thread, Index write) const;
  // The bytes of the location that agents' plain writes have replaced, from `from` up to but excluding `to`.
  unsigned written_by_agents(LocationId id, Index from, Index to) const;
  // Calls `visit` on each write to the location, and then with `reads_too` each read, that does not precede the
  // thread's clock, for as long as it returns true. Says whether it always did. `plain_only` skips the atomic ones.
  // The plain accesses of agents count as preceding: AgentRaces judges those, and no graph goes on after such a race.
  template <class Visit>
  bool for_each_unordered(LocationId id, ThreadId thread, Clock clock, bool reads_too, bool plain_only,
                          Visit visit) const;

  // Memory.
  // Sets the value of a read of `move.source`, with the bytes that overlapping writes have replaced since.
  void read_value(LocationId id, Move& move) const;
  // Null if the object has not been allocated.
  const Allocation* allocation(uint64_t object) const {
    return object < allocations_.size() && allocations_[object].allocated != kNoEvent ? &allocations_[object] : nullptr;
  }
  bool has_unknown_contents(ObjectId object) const;
  const Pattern* pattern_of(ObjectId object) const;  // null if it has none

 private:
  BarrierState::GraphParts parts() { return {steps_, events_, hb_, threads_}; }
  void pop();
  void add_write(Node& write, Index at);
  void start(StepId step, Index spawn);
  void join(Node& node);
  void note_asynchronous(const Node& node, Index at);
  void forget_asynchronous(const Node& node, Index at);
  void allocate(const Step& step, Index at);
  uint64_t initial_value(const Location& location) const;

  const Setup* setup_;
  bool is_asynchronous_;
  Steps steps_;
  EventStack events_;
  HbClocks hb_;
  ThreadTable threads_;
  BarrierState barriers_;
  AgentState agents_;
  std::vector<Index> proxy_fences_;
  std::unordered_map<ThreadId, BlockLife> lives_;  // by the block's first thread
  std::vector<Allocation> allocations_;            // by object
  std::vector<Index> joined_;                      // scratch
};

inline StepId Graph::next_step(ThreadId thread) {
  const Index last = threads_.last_of(thread);
  if (last == kNoEvent) return steps_.first(threads_.started_of(thread).step, thread);
  const Node& node = events_[last];
  if (node.kind != Kind::Write) return steps_.after(node.step, {node.value, node.is_guessed});
  if (!node.is_update) return steps_.after(node.step, {});
  return steps_.after(node.step, {events_[node.po].value, events_[node.po].is_guessed, true});
}

inline bool Graph::can_take(const Step& step) const {
  if (step.kind == Kind::Await) return agents_.can_return(step, past_of(step.thread).causal, events_, hb_, threads_);
  const StartedGrid* joined = step.kind == Kind::Join ? threads_.started_by(step.handle()) : nullptr;
  return joined == nullptr || (joined->exited == joined->size && agents_.have_exited(joined->grid.first));
}

// The walk stops early: if a write precedes the clock, so do all the accesses that it dominates.
template <class Visit>
bool Graph::for_each_unordered(LocationId id, ThreadId thread, Clock clock, bool reads_too, bool plain_only,
                               Visit visit) const {
  const auto& last = plain_only ? events_.history(id).last_plain : events_.history(id).last;
  const auto earlier = plain_only ? &Node::earlier_plain : &Node::earlier;
  Index floor = 0;  // all accesses below it precede the clock
  for (Index at = last[static_cast<size_t>(Kind::Write)]; at != kNoEvent; at = events_[at].*earlier) {
    if (!hb_.precedes(events_[at], thread, clock) && !events_[at].role.is_plain_of_agent) {
      if (!visit(at)) return false;
    } else if (events_[at].dominates_writes) {
      floor = events_[at].last_dominating;
      break;
    }
  }
  if (!reads_too) return true;
  for (Index at = last[static_cast<size_t>(Kind::Read)]; at != kNoEvent && at >= floor; at = events_[at].*earlier) {
    if (!hb_.precedes(events_[at], thread, clock) && !events_[at].role.is_plain_of_agent && !visit(at)) return false;
  }
  return true;
}

}  // namespace gpubmc::dpor
