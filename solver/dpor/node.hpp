// One event of an execution graph: what the explorer chose for it (Move), and what follows from that (Node).
#pragma once

#include "solver/dpor/clocks.hpp"
#include "solver/dpor/steps.hpp"

namespace gpubmc::dpor {

// A position on the stack of events. As a source or a predecessor in `co`, kNoEvent is the initial value.
using Index = uint32_t;
inline constexpr Index kNoEvent = UINT32_MAX;

// All that is needed to add an event, or to add it again after a revisit.
struct Move {
  uint64_t stamp = 0;  // TruSt's insertion order: when it was first added. A revisited read keeps its own
  uint64_t value = 0;
  StepId step{};
  // Read: `rf`. Write: what it followed in `co` when it was added. The first Depart of an election: the winner's rank.
  Index source = kNoEvent;
  Kind kind = Kind::End;
  Ending ending = Ending::Running;
  bool is_guessed = false;    // `value` depends on an unknown of which only some values are tried
  bool is_update = false;     // either half of a read-modify-write that writes
  bool is_composite = false;  // a read with bytes from a write of another extent
  bool deviates = false;      // a spurious failure, or any option of a choice but the first: not added maximally

  bool is_access() const { return kind <= Kind::Write; }
};

// An agent's events are numbered from 2. So a clock can hold this instead, to say that it knows the plain reads alone.
inline constexpr uint32_t kOnlyReads = 1;

// The vector clocks of an event: what precedes it in other threads. An agent does not pass on its `hb`.
struct Past {
  std::array<Clock, 2> hb;  // by address space
  Clock causal;             // by `xb`: no-thin-air's relation, and the exits that let a barrier complete
};

// The heads of the release sequences that an update continues, joined. A tail that is inclusive with all of them can
// take this one clock instead of walking back along the sequences.
//
// The two scopes are what ScopeSummary computes, but here the distances are from the update, whose place its Node has
// already. A ScopeSummary has a place of its own, which would make every Node larger.
struct ReleaseHeads {
  std::array<Clock, 2> hb;
  Scope narrowest = Scope::System;  // of the heads' scopes
  Scope spread = Scope::Warp;       // no head is further than this from the update
};

struct Node : Move {
  Node(const Move& move, const Step& of, Index previous, const Past& clocks)
      : Move(move),
        role(of.role),
        thread(of.thread),
        serial(of.role.is_agent() ? kOnlyReads + 1 : 1),
        po(previous),
        past(clocks),
        place(of.place) {}

  Role role;
  ThreadId thread{};
  uint32_t serial;                // its position in its thread
  Index po = kNoEvent;            // the event before it in its thread
  Index last_release = kNoEvent;  // in its thread, itself included
  Past past;
  uint32_t clock_nodes = 0;  // Clocks::size() before it was added
  Place place;
  LocationId location = kNone<LocationId>;
  Order order = Order::Plain;
  Scope scope = Scope::System;
  Spaces spaces = Spaces::All;
  Space space = Space::Global;      // of an access
  bool is_reduction = false;        // see AccessMode::is_reduction
  bool dominates_writes = false;    // Write: every earlier write to its location happens before it
  bool dominates_accesses = false;  // Write: so does every earlier read
  ReleaseHeads heads;  // the Write of an update. The Await of an agent has in `hb[0]` those that it follows
  // The access of the same kind to its location that is next below it on the stack, and the next plain one.
  Index earlier = kNoEvent;
  Index earlier_plain = kNoEvent;
  Index last_dominating = 0;  // Write: the newest to its location with `dominates_accesses`, itself included
  Index co_previous = kNoEvent;
  Index co_next = kNoEvent;
  Index reader = kNoEvent;  // Write: its newest reader. Read: the next older reader of its source
  // Arrive and Depart: the number of its BarrierInstance, once that is complete. Await: that of its wait in AgentState.
  uint32_t barrier = kNoEvent;
};

// Whether both are atomic, and the scope of each contains the thread of the other.
inline bool inclusive(const Node& a, const Node& b) {
  return is_atomic(a.order) && is_atomic(b.order) && gpubmc::inclusive(a.scope, a.place, b.scope, b.place);
}

// Whether the one continues the release sequences of the other, if it reads from it.
inline bool are_linked(const Node& a, const Node& b) {
  return inclusive(a, b) || (a.role.is_shared_step && b.role.is_shared_step);
}

}  // namespace gpubmc::dpor
