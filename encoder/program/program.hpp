// The bounded IR: what is left of a launch after unrolling. It is a loop-free graph of guarded nodes, one for each
// fence and barrier and for each access that the unroller could not settle, and a list of the ways in which threads
// can stop. A kernel that barriers alone keep in order leaves nothing but its barriers.
#pragma once

#include <memory>

#include "core/execution/execution.hpp"
#include "encoder/terms/term.hpp"

namespace gpubmc::encoder {

enum class NodeId : uint32_t {};

// The same for either order of the two.
constexpr uint64_t pair_key(NodeId a, NodeId b) {
  return uint64_t{index(std::min(a, b))} << 32 | index(std::max(a, b));
}

// The bytes that an access can touch, both ends included.
struct Hull {
  int64_t first = INT64_MAX;
  int64_t last = INT64_MIN;

  static constexpr Hull everything() { return {INT64_MIN, INT64_MAX}; }
  bool meets(const Hull& other) const { return first <= other.last && other.first <= last; }
  void include(const Hull& other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
  uint64_t span() const { return static_cast<uint64_t>(last) - static_cast<uint64_t>(first); }
};

struct Extent {
  Term offset;
  Hull hull;
  uint8_t size = 0;
  uint8_t alignment = 1;  // that the offset is known to have; at most the size

  bool same_as(const Extent& other) const { return offset == other.offset && size == other.size; }
};

Extent concrete_extent(int64_t offset, unsigned size);
Term overlap(Terms& terms, const Extent& a, const Extent& b);

// What an object holds before anything is written.
struct InitialContents {
  ObjectId object{};
  bool unknown = false;
  std::span<const uint8_t> bytes;  // the rest are zero

  Term read(Terms& terms, const Extent& extent) const;
};

struct Node {
  enum class Kind : uint8_t {
    Access,
    Fence,
    Free,
    Settled,    // stands for accesses that the unroller resolved, where seq_cst needs to know that there were any
    SyncPoint,  // a barrier instance, a launch or a join; it belongs to no one thread
    Bridge,     // no event: it only joins links
  };
  Kind kind = Kind::Bridge;
  Term guard = kTrue;
  ThreadId thread = kNone<ThreadId>;
  Place place;
  Scope scope = Scope::System;
  const Instruction* instruction = nullptr;
  Instance instance{};

  // Access and Free. A read-modify-write is one node.
  ObjectId object{};
  Space space = Space::Global;
  Extent extent;
  Term writes = kFalse;   // implies the guard
  Term loaded;            // a variable for the value read, if that is needed
  Term stored;            // the value written, if that is needed
  bool observed = false;  // which write it reads can change a value that matters, or synchronise
  bool is_copy = false;   // see copies.hpp

  bool reads() const { return kind == Kind::Access && instruction->op != Op::Store; }
  bool may_write() const { return writes != kFalse; }
  bool may_supply() const { return may_write() && !is_copy; }
  Order order() const { return instruction == nullptr ? Order::Plain : instruction->access.order; }
  bool is_atomic() const { return gpubmc::is_atomic(order()); }
};

inline bool inclusive(const Node& a, const Node& b) {
  return a.is_atomic() && b.is_atomic() && gpubmc::inclusive(a.scope, a.place, b.scope, b.place);
}

// When the reading half of an access is executed with an order that `wanted` accepts.
Term reads_with(Terms& terms, const Node& access, bool (*wanted)(Order));

// Links run through nodes whether those are executed or not, which is harmless: what leaves or enters a thread is
// guarded, or leads only to nodes that are not executed either. They always go from a lower id to a higher one.
struct Link {
  NodeId from{};
  NodeId to{};
  Term guard = kTrue;
  Spaces spaces = Spaces::All;  // those whose `hb` it is part of; no-thin-air counts every link
  bool awaits_exit = false;     // of a member that a barrier excuses; not even an interleaving has to respect it
};

// Names what a Stop with Ending::Bound ran into: a loop, the depth of a recursion, or a thread's steps.
enum class BoundId : uint32_t {};
inline constexpr BoundId kStepBound{UINT32_MAX};
inline constexpr BoundId kDepthBound{UINT32_MAX - 1};  // kMaxCallDepth, which never deepens

// A thread that starts ends in exactly one way. Exits, and waits that only another thread's stop can cause, are
// listed only where a divergence could depend on them.
struct Stop {
  Ending ending = Ending::Exited;
  Term guard;
  ThreadId thread{};
  SiteId site = kNone<SiteId>;
  std::string_view message;  // Unsupported
  BoundId bound{};           // Bound
  ThreadId block{};          // its first thread
  // AtBarrier
  Participants participants = Participants::Block;
  Instance instance{};
  // Spinning: the last iteration is this thread's nodes in [first_node, end_node).
  NodeId first_node{};
  NodeId end_node{};
  Term by_chance = kFalse;
};

// An unknown, under the name that a witness gives it.
struct Choice {
  Moment moment;
  Term guard;
  Term value;
};

// One write of each of some interchangeable threads, which may be taken to be in this order in `co`.
struct Turns {
  std::vector<NodeId> writes;
  bool absent_go_last = false;  // if one is made, so are those before it
  // Nodes on the way to the write, each given for every thread. Those that get furthest go first.
  std::vector<std::vector<NodeId>> stages;
};

// Updates that add the same amount, in the order of their ids, and the place of each among them in `co`.
struct Counter {
  std::vector<NodeId> updates;
  std::vector<Term> positions;
  NodeId reset = kNone<NodeId>;     // the write that the first of them reads
  std::vector<NodeId> wave_before;  // or else the updates that it counts on from; see waves.hpp
};

// The writes to a location in `co`. Each is made only if those before it are.
struct Succession {
  std::vector<NodeId> writes;
  std::vector<NodeId> never_made;
};

struct Program {
  std::unique_ptr<Terms> terms = std::make_unique<Terms>();
  std::vector<Node> nodes;
  std::vector<Link> links;
  std::vector<Stop> stops;
  std::vector<Choice> choices;
  std::vector<std::pair<TermId, ThreadId>> owners;  // of the variables, in the order made
  std::vector<std::pair<TermId, ThreadId>> inputs;  // initial contents, each time that a thread reads them
  std::vector<Turns> turns;
  std::vector<Counter> counters;
  std::vector<Succession> successions;
  std::vector<std::vector<NodeId>> climbs;      // additions to one location, none of which wraps or lowers it
  std::map<ObjectId, InitialContents> initial;  // of the objects of the nodes
  uint64_t accesses = 0;                        // before any reduction
  bool joins_can_cycle = false;                 // some join was tried before its thread had ended on every path

  const Node& operator[](NodeId id) const { return nodes[index(id)]; }
  // Each in program order.
  std::unordered_map<ThreadId, std::vector<NodeId>> nodes_by_thread() const;
};

}  // namespace gpubmc::encoder
