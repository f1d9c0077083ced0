// An asynchronous operation is an *agent*: a thread of its own that Op::Issue starts, outside its issuer's program
// order. It runs a function that computes and accesses memory, and does nothing else. docs/asynchronous.md has the
// model.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpubmc {

// Agents wait in queues for an Op::Await to cover them. An agent's *group* is the number of times that its issuer had
// committed the queue. Those of a warp's agents belong to the warp: its first lane issues, and every lane waits.
enum class Queue : uint8_t { Copies, Bulk, Products, Matrices, Inits, None };
inline constexpr size_t kQueues = static_cast<size_t>(Queue::None);

// What an Op::Await covers.
enum class Awaited : uint8_t {
  Groups,      // the committed groups but the last N
  GroupReads,  // the same agents must end, but only their plain reads happen before the wait
  Everything,  // all that has been issued, committed or not
};

// The way by which an access reaches memory. Copy is `cp.async`, which is generic but has a rule of its own.
enum class Path : uint8_t { Generic, Copy, AsyncProxy };

enum class AgentKind : uint8_t {
  None,
  Copy,
  CopySignal,
  BulkLoad,
  BulkStore,
  Product,
  Matrix,
  RemoteStore,
  Init,
  InitSignal
};

struct AgentTraits {
  std::string_view name;
  Queue queue = Queue::None;
  Path path = Path::Generic;  // of its accesses, but for those to barriers, which are always generic
  // It starts after the arrivals of all lanes at the warp's barrier that its issuer has just left.
  bool is_of_warp = false;
  // It waits for these agents of its issuer before it runs, and their accesses then count as its own when it releases.
  Queue follows = Queue::None;
  Awaited followed = Awaited::Everything;
};

// An agent without a queue ends with an Update::Phase, its *signal*, which counts as made in the barrier's block.
inline constexpr std::array kAgentTraits{
    AgentTraits{"thread"},
    AgentTraits{"copy", Queue::Copies, Path::Copy},
    AgentTraits{.name = "arrival after copies", .follows = Queue::Copies},
    AgentTraits{"bulk copy", Queue::None, Path::AsyncProxy},
    AgentTraits{"bulk copy", Queue::Bulk, Path::AsyncProxy},
    // A wait for one also waits, in `xb` alone, for the agent that each other warp of the warpgroup issues at that
    // instance.
    AgentTraits{"matrix product", Queue::Products, Path::AsyncProxy, true},
    AgentTraits{"matrix access", Queue::Matrices, Path::Generic, true},
    // `st.async` and `red.async`. Like any later signal, it releases the initialisations that its issuer has fenced.
    AgentTraits{.name = "remote store", .follows = Queue::Inits, .followed = Awaited::Groups},
    // These two are how a fence publishes the initialisation of barriers, and nothing else.
    AgentTraits{"initialisation", Queue::Inits},
    AgentTraits{.name = "arrival after initialisations", .follows = Queue::Inits, .followed = Awaited::Groups},
};

inline constexpr uint32_t kWarpsPerWarpgroup = 4;

// Of the threads of one block, by their rank in it.
constexpr uint32_t warpgroup_of(uint32_t rank, uint32_t warp_size) { return rank / (kWarpsPerWarpgroup * warp_size); }

constexpr const AgentTraits& traits(AgentKind kind) { return kAgentTraits[static_cast<size_t>(kind)]; }
constexpr std::string_view name(Queue queue) {
  return std::array{"copies", "bulk", "products", "matrices", "inits", "none"}[static_cast<size_t>(queue)];
}

// Whether a wait that leaves `pending` groups, after so many commits, covers an agent of this group.
constexpr bool covers(Awaited awaited, uint64_t pending, uint64_t commits, uint64_t group) {
  return awaited == Awaited::Everything || group + pending < commits;
}

}  // namespace gpubmc
