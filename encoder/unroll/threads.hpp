// The launches, blocks and threads of one round of unrolling, and which of their states can run.
#pragma once

#include <deque>
#include <list>

#include "encoder/unroll/block_lifetimes.hpp"
#include "encoder/unroll/symbolic_state.hpp"

namespace gpubmc::encoder {

using StatePtr = std::unique_ptr<SymbolicState>;

// The node that a thread's next one follows: in the `hb` of each Space, and last in no-thin-air's relation. They differ
// after a barrier that does not name every space.
using Frontier = std::array<NodeId, 3>;

// The threads that one Spawn or Launch starts.
struct LaunchState {
  LaunchId id{};
  Grid grid;
  std::vector<Term> arguments;
  Term guard = kTrue;  // under which it is started
  NodeId start{};
  std::vector<Time> known;  // see ThreadClock::known
  uint64_t blocks_begun = 0;
  uint64_t blocks_finished = 0;
  // For a join: when each finished thread exits, and its last nodes. Repeats in a row are left out.
  std::vector<Term> exits;
  std::vector<Frontier> ends;
  Term agents_end = kTrue;
  NodeId ended = kNone<NodeId>;  // after all of `ends`, once a device's thread has joined it
  // In the clocked order.
  Component joined = 0;
  Knowledge knows;  // at its start; of a host thread that has finished, at its end

  bool is_finished() const { return blocks_finished == grid.blocks.volume(); }
};

struct ThreadBlock;
struct Thread;

// Agents that one thread has issued in a row, into one group and under one guard.
struct IssuedAgents {
  Term group;
  Term guard;
  Term survive;       // those that are issued reach their ends
  uint32_t time = 0;  // of the last
  Frontier end{};
  NodeId last_read{};
  // Of a product, which is never merged with another.
  Instance instance{};
  bool may_be_absent = false;  // without any thread being cut
  Knowledge executed;          // it, and what precedes it in `xb`
};

struct AgentQueue {
  std::vector<IssuedAgents> agents;
  size_t sealed = 0;  // so many have been covered, and take no more
  Term survive = kTrue;
  uint32_t issued = 0;
  Component component = 0;
  Component reads = 0;
  // How many of its own agents, or of its warp's, the thread's waits have covered on every path.
  size_t covered = 0;
  size_t covered_reads = 0;
  std::unordered_map<Instance, size_t> by_instance;  // products
  std::vector<SymbolicState*> sleepers;              // that wait for one
};

// What the Thread of an agent has besides.
struct AsAgent {
  const Grid* grid = nullptr;
  const Thread* issuer = nullptr;
  bool is_on_only_path = false;  // of the issuer
  uint32_t number = kNoAgent;    // in Program::agents
  NodeId last_read{};            // of a bulk store, whose reads follow none of its writes in `hb`
};

// A test of a split barrier that was given either result.
struct Peek {
  std::array<Term, 3> operands;
  Order order{};
  Scope scope{};
  Term passes;
  Stamp awaited;  // the completion that it is taken to test for
};

struct Thread : ThreadData {
  ThreadBlock* home = nullptr;
  ThreadClock clock;
  Frontier frontier{};
  std::vector<StatePtr> parked;                 // its states that wait at barriers and joins
  std::vector<StatePtr> held;                   // those of which only the current path is at a barrier
  std::array<Term, 2> touched{kFalse, kFalse};  // by space: it made an access in the block's current barrier interval
  // How often it has left each conditional barrier, by instance and by WaitRecord::passed.
  std::map<std::pair<Instance, uint32_t>, uint8_t> departures;
  bool may_wait_for_ever = false;
  bool has_release_fence = false;
  std::vector<ObjectId> stack;
  AsAgent as_agent;
  std::vector<AgentQueue> queues;  // by Queue; empty until used
  // Under the reduction `pipelines`.
  std::optional<Standing> standing;
  std::vector<Peek> peeks;
  uint32_t exits_noted = 0;

  LaunchState& launch() const;
  bool is_agent() const { return as_agent.grid != nullptr; }
  const Grid& grid() const { return is_agent() ? *as_agent.grid : launch().grid; }
  const Thread& issuer() const { return is_agent() ? *as_agent.issuer : *this; }
};

// A host thread is a block of its own.
struct ThreadBlock {
  LaunchState* launch = nullptr;
  std::vector<Thread> threads;
  IntervalStart interval{};
  std::vector<IntervalStart> warp_intervals;
  std::vector<ObjectId> shared;  // by slot; 0 until used
  std::list<ThreadBlock>::iterator position;
  NodeId start{};
  bool has_run = false;  // since its barriers were last matched

  // Grows whenever one of its threads exits on another path, which may excuse that thread from a barrier.
  uint64_t exit_paths() const;
};

// Whether a barrier or join is completed only if no path of the threads concerned is elsewhere, or on those that are
// there.
enum class Matching : uint8_t { Unconditional, Conditional };

// Its blocks' shared memory lasts until all of them have finished.
struct Cluster {
  uint32_t blocks_finished = 0;
  std::set<ObjectId> shared;
};

struct Threads {
  std::deque<LaunchState> launches;  // by LaunchId
  std::map<ThreadId, LaunchState*> by_handle;
  std::list<ThreadBlock> blocks;  // those that have begun and not finished
  std::deque<StatePtr> runnable;
  std::unordered_map<uint32_t, Cluster> clusters;         // by Place::cluster
  std::unordered_map<ThreadId, BlockLifetime> lifetimes;  // by block, until its cluster has finished

  // Makes a state runnable that was parked as asleep.
  void wake(SymbolicState& state);
};

inline LaunchState& Thread::launch() const { return *home->launch; }
inline Thread& thread_of(const SymbolicState& state) { return static_cast<Thread&>(state.thread_data()); }

// Whether every path of its thread that has not ended is the current one; for an agent, also of its issuer.
inline bool is_only_path(const SymbolicState& state) {
  const Thread& thread = thread_of(state);
  return thread.live_states == 1 && (!thread.is_agent() || thread.as_agent.is_on_only_path) && state.is_whole();
}

// Where the condition holds, the current path never gets past the barrier, join or wait that it is at.
void wait_for_ever(SymbolicState& state, Term condition);

}  // namespace gpubmc::encoder
