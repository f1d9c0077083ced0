// An execution graph: events, with program order, reads-from, coherence order and the edges that barriers, launches
// and joins add. It may be a prefix: threads that have not ended are Running.
#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "core/execution/objects.hpp"

namespace gpubmc {

// An agent that follows others has an Await straight after its Start.
enum class EventKind : uint8_t {
  Start,
  End,
  Read,
  Write,
  Fence,
  Arrive,
  Depart,
  Spawn,
  Join,
  Free,
  Issue,
  Await,
  ProxyFence
};

enum class SyncPointId : uint32_t {};
enum class StackId : uint32_t {};
enum class IterationId : uint32_t {};

inline constexpr EventId kInitialValue = kNone<EventId>;

struct Event {
  EventKind kind = EventKind::Fence;
  Order order = Order::Plain;
  Scope scope = Scope::System;  // already widened under Model::Rc11
  Spaces spaces = Spaces::All;  // those that it can synchronise
  Space space = Space::Global;  // Read, Write
  uint8_t size = 0;
  // A read-modify-write is a Read, then a Write with this flag as the very next event of the execution.
  bool is_update = false;
  bool is_reduction = false;
  bool is_volatile = false;
  bool is_non_coherent = false;
  bool by_any_lane = false;
  bool allows_equal = false;
  BarrierUse barrier_use = BarrierUse::None;  // a test that fails is a relaxed Read with `is_reduction`
  AgentKind agent = AgentKind::None;          // of its thread
  Queue queue = Queue::None;                  // Issue, Await
  Awaited awaited = Awaited::Groups;          // Await
  ThreadId thread{};
  Place place;
  SiteId site = kNone<SiteId>;
  StackId stack = kNone<StackId>;
  IterationId iteration = kNone<IterationId>;  // the innermost, and only if Code::is_asynchronous
  // Depart, Start, Join, and an Await that covers any agent anew: the one that leads here.
  SyncPointId sync_point = kNone<SyncPointId>;
  ObjectId object{};
  int64_t offset = 0;  // Await: how many groups it leaves pending
  uint64_t value = 0;  // Issue, Await: how often the queue has been committed
  // Write: of two writes to a byte, the one with the lower rank, then the lower id, is first in `co`.
  uint32_t rank = 0;
  std::array<EventId, 8> sources{};  // Read: the write that each byte comes from, or kInitialValue

  bool is_access() const { return kind == EventKind::Read || kind == EventKind::Write; }
};

inline bool overlap(const Event& a, const Event& b) {
  const uint64_t gap = static_cast<uint64_t>(a.offset) - static_cast<uint64_t>(b.offset);
  return a.is_access() && b.is_access() && a.object == b.object && (gap < b.size || 0 - gap < a.size);
}
inline bool same_extent(const Event& a, const Event& b) {
  return a.object == b.object && a.offset == b.offset && a.size == b.size;
}
inline bool inclusive(const Event& a, const Event& b) {
  return is_atomic(a.order) && is_atomic(b.order) && inclusive(a.scope, a.place, b.scope, b.place);
}

// A barrier instance, a launch, a join, an issue or a wait: every event `before` precedes every event that names this
// point. A warp's agent starts after its Issue and then the Arrive of each lane. A wait follows the Ends of agents.
struct SyncPoint {
  std::vector<EventId> before;
  Spaces spaces = Spaces::All;  // those in which the edges are part of `hb`; no-thin-air counts them always
  // These precede it in `xb` alone: the Ends of members that a barrier excuses, and of other warps' products.
  std::vector<EventId> outlasted;
};

// One thread's part in a barrier.
struct Arrival {
  Participants participants = Participants::Block;
  std::array<uint64_t, 3> name{};  // the steering operands; see Participants
  Exchange exchange = Exchange::None;
  Instance instance{};
  uint64_t value = 0;
  uint64_t lane = 0;
  bool is_aligned = false;
};

enum class Ending : uint8_t {
  Running,
  Exited,
  Spinning,
  AtBarrier,
  Joining,  // or in an Await
  Bound,
  Assume,
  Assertion,
  Fault,
  Unsupported,
  Mismatch,
  Undecided,
};

// Of a thread whose last block ends so.
constexpr Ending ending_of(Terminator::Kind end) {
  switch (end) {
    case Terminator::Kind::Assertion: return Ending::Assertion;
    case Terminator::Kind::Assume: return Ending::Assume;
    case Terminator::Kind::Unsupported: return Ending::Unsupported;
    case Terminator::Kind::Misuse: return Ending::Fault;
    case Terminator::Kind::Mismatch: return Ending::Mismatch;
    case Terminator::Kind::Undecided: return Ending::Undecided;
    default: return Ending::Exited;
  }
}

struct ThreadState {
  Ending ending = Ending::Running;
  uint32_t grid = 0;  // in Execution::grids
  Place place;
  SiteId site = kNone<SiteId>;  // where it stopped
  StackId stack = kNone<StackId>;
  EventId last_event = kNone<EventId>;
  EventId first_event = kNone<EventId>;
  // Spinning on a builtin barrier, or Joining in an Await of products: for ever, that is a divergence and no hang.
  bool waits_for_members = false;
  Arrival arrival;                   // AtBarrier
  std::vector<EventId> idle_events;  // Spinning: the accesses of its last iteration
  bool idle_by_chance = false;       // Spinning
  Fault fault = Fault::None;         // Fault, with the access that was tried in `attempt`
  Event attempt;
  StateSpaces allowed = StateSpaces::All;  // Fault::WrongStateSpace
  std::string message;                     // of the Terminator at which it stopped
};

// A call that was not inlined.
struct StackFrame {
  SiteId call{};
  StackId caller = kNone<StackId>;
};

// One of the loops under way.
struct Iteration {
  LoopId loop{};
  uint32_t number = 0;  // from 0
  IterationId outer = kNone<IterationId>;
};

// An unknown that the execution used: the result of an Op::Unknown, or a read of memory that nothing had written.
struct UsedInput {
  ThreadId thread{};
  SiteId site = kNone<SiteId>;
  VariableId variable = kNone<VariableId>;  // of an Op::Unknown
  ObjectId object{};                        // 0 for an Op::Unknown
  int64_t offset = 0;
  uint8_t width = 0;
  uint64_t value = 0;
  bool chosen = false;  // the witness names this value; any other would have done as well as one that it does not
};

struct Execution {
  // In an order that extends po, rf and the edges of the SyncPoints, if the execution satisfies no-thin-air. The events
  // of a thread are in program order regardless.
  std::vector<Event> events;
  std::vector<SyncPoint> sync_points;
  std::vector<Grid> grids;
  std::map<ThreadId, ThreadState> threads;  // those that have begun; others of `grids` are Running
  std::unordered_map<ObjectId, ObjectInfo> objects;
  std::vector<StackFrame> stacks;
  std::vector<Iteration> iterations;
  std::vector<UsedInput> inputs;
  bool is_asynchronous = false;  // as in Code
  bool is_strict = false;

  const Event& operator[](EventId id) const { return events[index(id)]; }
  const Grid& grid_of(ThreadId thread) const { return grids[threads.at(thread).grid]; }
  bool co_before(EventId a, EventId b) const {
    if (a == kInitialValue || b == kInitialValue) return b != kInitialValue;
    return std::pair((*this)[a].rank, a) < std::pair((*this)[b].rank, b);
  }
};

// The frames of the user's files, innermost first, through inlined and real calls.
std::vector<SiteId> user_stack(const SourceMap& source, const Execution& execution, SiteId site, StackId stack);

}  // namespace gpubmc
