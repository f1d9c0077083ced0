// The execution graph under construction: a stack of events in an order that extends no-thin-air's relation, with the
// clocks, coherence orders and barrier states that follow from them. Cutting the stack undoes all of it.
#pragma once

#include <map>
#include <span>

#include "solver/dpor/clocks.hpp"
#include "solver/dpor/steps.hpp"

namespace gpubmc::dpor {

// A position on the stack. As a source or a predecessor in `co`, kNoEvent is the initial value.
using Index = uint32_t;
inline constexpr Index kNoEvent = UINT32_MAX;

// All that is needed to add an event, or to add it again.
struct Move {
  uint64_t stamp = 0;  // when it was first added; a revisited read keeps its own
  uint64_t value = 0;
  StepId step{};
  // Read: `rf`. Write: what it followed in `co` when it was added. The first Depart of an election: the winner.
  Index source = kNoEvent;
  Kind kind = Kind::End;
  Ending ending = Ending::Running;
  bool is_guessed = false;
  bool is_update = false;     // either half of a read-modify-write that writes
  bool is_composite = false;  // a read with bytes from a write of another extent
  bool deviates = false;      // a spurious failure, or any option of a choice but the first

  bool is_access() const { return kind <= Kind::Write; }
};

// What precedes an event in other threads.
struct Past {
  std::array<Clock, 2> hb;  // by space
  Clock causal;             // no-thin-air's relation, and the exits that let a barrier complete
};

// What an update passes on from the release sequence that it continues. It stands for the heads when all of them are
// inclusive with whoever acquires.
struct Inheritance {
  std::array<Clock, 2> hb;
  Scope narrowest = Scope::System;  // of the heads' scopes
  Scope spread = Scope::Warp;       // how far they are from the update
};

struct Node : Move {
  ThreadId thread{};
  uint32_t serial = 0;
  Index po = kNoEvent;
  Index last_release = kNoEvent;  // in its thread, itself included
  Past past;
  uint32_t clock_nodes = 0;  // before it was added
  Place place;
  LocationId location = kNone<LocationId>;
  Order order = Order::Plain;
  Scope scope = Scope::System;
  Spaces spaces = Spaces::All;
  bool follows_writes = false;  // Write: every earlier write to its location happens before it
  bool seals = false;           // Write: so does every earlier read
  Inheritance inherited;        // the Write of an update
  // The last access of the same kind to its location, and the last plain one.
  Index earlier = kNoEvent;
  Index earlier_plain = kNoEvent;
  Index last_seal = 0;  // Write: of its location, itself included
  Index co_previous = kNoEvent;
  Index co_next = kNoEvent;
  Index reader = kNoEvent;      // Write: its newest reader. Read: the next older reader of its source
  uint32_t meeting = kNoEvent;  // Arrive, once released, and Depart
};

// The accesses to one location.
struct History {
  std::array<Index, 2> last{kNoEvent, kNoEvent};  // by kind
  std::array<Index, 2> last_plain{kNoEvent, kNoEvent};
  Index co_first = kNoEvent;
  Index co_last = kNoEvent;
  Index initial_reader = kNoEvent;
};

// A barrier instance that has completed.
struct Meeting {
  Index closer = kNoEvent;  // the arrival or exit that completed it
  uint32_t begin = 0;       // of its arrivals, which are sorted by thread
  uint32_t size = 0;
  Past past;
  Spaces spaces = Spaces::All;
  bool any_guessed = false;
  Index election = kNoEvent;
  uint64_t count = 0;
  uint64_t ballot = 0;
};

struct Started {
  Grid grid;
  Index spawn = kNoEvent;
  StepId step = kNone<StepId>;
  Past past;
  uint32_t size = 0;
  uint32_t exited = 0;
};

struct Allocation {
  ObjectInfo info;
  Index allocated = kNoEvent;
  Index freed = kNoEvent;  // the first Free
};

class Graph {
 public:
  explicit Graph(const Setup& setup);

  const Setup& setup() const { return *setup_; }
  Steps& steps() { return steps_; }
  const Steps& steps() const { return steps_; }
  Clocks& clocks() { return clocks_; }
  Index size() const { return static_cast<Index>(nodes_.size()); }
  const Node& operator[](Index at) const { return nodes_[at]; }
  const Step& step_of(Index at) const { return steps_[nodes_[at].step]; }
  const Location& location(LocationId id) const { return steps_.locations()[id]; }
  size_t bytes() const;

  void push(const Move& move);
  void cut(Index size) {
    while (nodes_.size() > size) pop();
  }

  // Order.
  unsigned space_count() const { return setup_->splits_spaces ? 2 : 1; }
  unsigned space_of(LocationId id) const {
    return setup_->splits_spaces ? static_cast<unsigned>(location(id).space) : 0;
  }
  const Past& past_of(ThreadId thread) const {
    const Thread& state = threads_[index(thread)];
    return state.last != kNoEvent ? nodes_[state.last].past : started_[state.started].past;
  }
  bool holds(Clock clock, const Node& node) const { return clocks_.at(clock, node.thread) >= node.serial; }
  // Whether the node precedes the next event of the thread whose clock this is.
  bool precedes(const Node& node, ThreadId thread, Clock clock) const {
    return node.thread == thread || holds(clock, node);
  }
  bool happens_before(Index a, Index b, unsigned space) const {
    return a < b && precedes(nodes_[a], nodes_[b].thread, nodes_[b].past.hb[space]);
  }
  uint32_t seq_cst_events() const { return seq_cst_events_; }
  uint32_t seq_cst_fences() const { return seq_cst_fences_; }

  // Memory.
  const History& history(LocationId id) const { return index(id) < histories_.size() ? histories_[index(id)] : none_; }
  Index co_after(LocationId id, Index write) const {
    return write == kNoEvent ? history(id).co_first : nodes_[write].co_next;
  }
  // Whether the write, or a read of it, happens before the thread's next event, which then cannot be `eco` before it.
  bool has_observed(ThreadId thread, Index write) const;
  // Sets the value of a read of `move.source`, with the bytes that overlapping writes have replaced since.
  void read_value(LocationId id, Move& move) const;
  // Null if the object has not been allocated.
  const Allocation* allocation(uint64_t object) const {
    return object < allocations_.size() && allocations_[object].allocated != kNoEvent ? &allocations_[object] : nullptr;
  }
  bool has_unknown_contents(ObjectId object) const;
  // Calls `visit` on each write to the location, and then with `reads_too` each read, that does not precede the
  // thread's clock, for as long as it returns true. Says whether it always did.
  template <class Visit>
  bool for_each_unordered(LocationId id, ThreadId thread, Clock clock, bool reads_too, bool plain_only,
                          Visit visit) const;

  // Threads.
  const std::vector<Started>& started() const { return started_; }
  const Started& started_of(ThreadId thread) const { return started_[threads_[index(thread)].started]; }
  // Null if the handle names nothing that has been started.
  const Started* started_by(uint64_t handle) const;
  Index last_of(ThreadId thread) const { return threads_[index(thread)].last; }
  bool all_exited() const { return running_ == 0; }
  // The first from `thread` on that has not ended and does not wait at a barrier, or kNone.
  ThreadId next_awake(uint32_t thread) const;
  // The last such, or 0.
  ThreadId last_awake() const;
  bool is_awake(ThreadId thread) const { return (awake_[index(thread) / 64] >> index(thread) % 64 & 1) != 0; }
  // The step of a thread that is not in the middle of one.
  StepId next_step(ThreadId thread);
  const Meeting& meeting(uint32_t id) const { return meetings_[id]; }
  std::span<const Index> arrivals(const Meeting& meeting) const {
    return std::span(arrivals_).subspan(meeting.begin, meeting.size);
  }
  // Whether the newest event, an arrival at a Counted barrier, could have taken part in the instance before its own.
  bool contends() const;
  bool has_counted_barriers() const { return !counted_.empty(); }

 private:
  struct Thread {
    Index last = kNoEvent;
    uint32_t started = kNoEvent;
    // Of its block, in the first thread.
    uint32_t exited = 0;
    std::array<uint32_t, 2> waiting{};  // by team, Block and Warp
  };

  void pop();
  void link(Node& node, Index at);
  void unlink(const Node& node);
  void link_read(Node& read, Index at);
  void link_write(Node& write, Index at);
  uint64_t initial_value(const Location& location) const;

  // Joins the pasts of some events, and the events themselves, into `past`.
  void gather(Past& past, std::span<const Index> events, Spaces spaces);
  const Node* inclusive_source(const Node& read) const;
  Index latest_head(const Node& member, Index from, unsigned space) const;
  Clock with(Clock clock, const Node& head, unsigned space);
  void inherit(Node& update);
  void acquire(Node& tail, Index read);
  void acquire_from_heads(Node& tail, const Node& member, unsigned space);
  void acquire_by_fence(Node& fence);

  void set_awake(ThreadId thread, bool awake);
  void start(StepId step, Index spawn);
  void unstart();
  void join(Node& node);
  void finish(Index at);
  void unfinish(const Node& node);
  void arrive(Index at);
  void unarrive(const Node& node);
  void depart(Node& node, Index at);
  Thread& block_of(ThreadId thread) { return threads_[index(started_of(thread).grid.first_in_block(thread))]; }
  bool is_waiting(ThreadId thread) const;
  void try_release(Index arrival);
  void release(uint32_t begin, std::span<const Index> excused);
  void dissolve_meetings(Index closer);

  const Setup* setup_;
  Steps steps_;
  Clocks clocks_;
  std::vector<Node> nodes_;
  std::vector<History> histories_;
  History none_;
  std::vector<Allocation> allocations_;
  uint32_t seq_cst_events_ = 0;
  uint32_t seq_cst_fences_ = 0;
  std::vector<Thread> threads_;
  std::vector<uint64_t> awake_;
  std::vector<Started> started_;
  uint64_t running_ = 0;
  std::vector<Meeting> meetings_;
  std::vector<Index> arrivals_;
  std::map<std::array<uint64_t, 3>, std::vector<Index>> counted_;  // every arrival, by the barrier's name
  std::vector<Index> scratch_;
};

inline bool inclusive(const Node& a, const Node& b) {
  return is_atomic(a.order) && is_atomic(b.order) && gpubmc::inclusive(a.scope, a.place, b.scope, b.place);
}

inline StepId Graph::next_step(ThreadId thread) {
  const Index last = last_of(thread);
  if (last == kNoEvent) return steps_.first(started_of(thread).step, thread);
  const Node& node = nodes_[last];
  if (node.kind != Kind::Write) return steps_.after(node.step, {node.value, node.is_guessed});
  if (!node.is_update) return steps_.after(node.step, {});
  return steps_.after(node.step, {nodes_[node.po].value, nodes_[node.po].is_guessed, true});
}

template <class Visit>
bool Graph::for_each_unordered(LocationId id, ThreadId thread, Clock clock, bool reads_too, bool plain_only,
                               Visit visit) const {
  const auto& last = plain_only ? history(id).last_plain : history(id).last;
  const auto earlier = plain_only ? &Node::earlier_plain : &Node::earlier;
  Index sealed = 0;
  for (Index at = last[static_cast<size_t>(Kind::Write)]; at != kNoEvent; at = nodes_[at].*earlier) {
    if (!precedes(nodes_[at], thread, clock)) {
      if (!visit(at)) return false;
    } else if (nodes_[at].follows_writes) {
      sealed = nodes_[at].last_seal;
      break;
    }
  }
  if (!reads_too) return true;
  for (Index at = last[static_cast<size_t>(Kind::Read)]; at != kNoEvent && at >= sealed; at = nodes_[at].*earlier) {
    if (!precedes(nodes_[at], thread, clock) && !visit(at)) return false;
  }
  return true;
}

}  // namespace gpubmc::dpor
