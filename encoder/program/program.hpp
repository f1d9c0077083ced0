// The bounded IR: what is left of a launch after unrolling. It is a loop-free graph of guarded nodes, one for each
// fence and barrier and for each access that the unroller could not settle, and a list of the ways in which threads
// can stop. A kernel that barriers alone keep in order leaves nothing but its barriers.
#pragma once

#include <memory>

#include "core/execution/concessions.hpp"
#include "core/execution/execution.hpp"
#include "core/execution/verdict.hpp"
#include "encoder/program/derived_facts.hpp"
#include "encoder/program/initial_contents.hpp"

namespace gpubmc::encoder {

// The same for either order of the two.
constexpr uint64_t pair_key(NodeId a, NodeId b) {
  return uint64_t{index(std::min(a, b))} << 32 | index(std::max(a, b));
}

inline constexpr uint32_t kNoAgent = UINT32_MAX;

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
  Term writes = kFalse;                // implies the guard
  Term loaded;                         // a variable for the value read, if that is needed
  Term stored;                         // the value written, if that is needed
  bool observed = false;               // which write it reads can change a value that matters, or synchronise
  bool is_silent = false;              // an update that writes back what it read; see reduce/silent_updates.hpp
  Spaces fences = Spaces::None;        // for which it is a proxy fence
  uint32_t agent = kNoAgent;           // in Program::agents
  ThreadId visited = kNone<ThreadId>;  // the block that must be running; see needs_running_block
  Term passes;                         // of a Test

  bool reads() const { return kind == Kind::Access && instruction->op != Op::Store; }
  bool may_write() const { return writes != kFalse; }
  // Whether a read may take its value from this node.
  bool may_supply() const { return may_write() && !is_silent; }
  // What it writes to a piece that it covers.
  Term written_to(Terms& terms, const Extent& piece) const;
  Order order() const { return instruction == nullptr ? Order::Plain : instruction->access.order; }
  bool is_atomic() const { return gpubmc::is_atomic(order()); }
};

inline bool inclusive(const Node& a, const Node& b) {
  return a.is_atomic() && b.is_atomic() && gpubmc::inclusive(a.scope, a.place, b.scope, b.place);
}

// Whether the `rf` edge from a write to a read of the same extent is one that release sequences follow.
bool continues_sequence(const Node& write, const Node& read);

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
  std::string_view message;                         // Unsupported, Undecided
  BoundId bound{};                                  // Bound
  ThreadId block{};                                 // its first thread
  Participants participants = Participants::Block;  // AtBarrier
  Instance instance{};                              // AtBarrier: see meeting_point; Bound: see Interpreter::stop_at
  // Spinning: the last iteration is this thread's nodes in [first_node, end_node).
  NodeId first_node{};
  NodeId end_node{};
  Term by_chance = kFalse;         // it drew an unknown or failed spuriously, so it is not stuck
  bool waits_for_members = false;  // as in ThreadState
  NodeId node = kNone<NodeId>;     // see Refinements::stops_are_nodes
};

// An unknown, under the name that a witness gives it.
struct Choice {
  Moment moment;
  Term guard;
  Term value;
};

// No link leads from an agent's start to its accesses in `hb`, but what happens before the one happens before the
// others.
struct Agent {
  AgentKind kind{};
  NodeId start{};
  std::vector<NodeId> lanes;  // where each lane arrives to issue an agent of its warp
  Place place;
  ThreadId launch{};
};

struct BlockEnds {
  NodeId start{};
  std::vector<NodeId> exits;
  Term has_exited = kTrue;
};

struct Program {
  const SourceMap* source = nullptr;
  std::unique_ptr<Terms> terms = std::make_unique<Terms>();
  std::vector<Node> nodes;
  std::vector<Link> links;
  std::vector<Stop> stops;
  std::vector<Choice> choices;
  std::vector<std::pair<TermId, ThreadId>> owners;  // of the variables, in the order made
  std::vector<std::pair<TermId, ThreadId>> inputs;  // initial contents, each time that a thread reads them
  DerivedFacts derived;
  std::map<ObjectId, InitialContents> initial;  // of the objects of the nodes
  std::map<ObjectId, VariableId> variables;     // their names
  std::vector<ThreadId> launches;               // the first thread of each, in order; a host thread is one
  // A thread exits, and one of each launch on a device. Built only if some kind of finding is not checked for.
  Term gets_through = kTrue;
  std::vector<Agent> agents;
  std::map<ThreadId, BlockEnds> blocks;  // of asynchronous code, unless the reduction `pipelines` has seen to them
  Concessions concessions;               // that the unroller used
  Reached reached;
  // By instruction, in a launch that only some inputs make: the guards of an access or barrier that is not in
  // `reached`.
  std::vector<std::vector<Term>> visits;
  bool is_strict = false;
  uint32_t warp_size = 1;
  bool has_clusters = false;
  uint64_t accesses = 0;         // before any reduction
  bool joins_can_cycle = false;  // some join was tried before its thread had ended on every path

  const Node& operator[](NodeId id) const { return nodes[index(id)]; }
  // "FILE:LINE" of a node that belongs to a thread.
  std::string where(NodeId id) const { return source->where((*this)[id].instruction->site); }
  // Whether an agent's access or a step of a split barrier is a node.
  bool has_asynchronous_nodes() const;
  // Each in program order.
  std::unordered_map<ThreadId, std::vector<NodeId>> nodes_by_thread() const;
};

}  // namespace gpubmc::encoder
