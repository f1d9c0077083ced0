// The launches, blocks and threads of one round of unrolling, and which of their states can run.
#pragma once

#include <deque>
#include <list>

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

  bool is_finished() const { return blocks_finished == grid.blocks.volume(); }
};

struct ThreadBlock;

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

  LaunchState& launch() const;
};

// A host thread is a block of its own.
struct ThreadBlock {
  LaunchState* launch = nullptr;
  std::vector<Thread> threads;
  IntervalStart interval{};
  std::vector<IntervalStart> warp_intervals;
  std::vector<ObjectId> shared;  // by slot; 0 until used
  std::list<ThreadBlock>::iterator position;
  bool has_run = false;  // since its barriers were last matched

  // Grows whenever one of its threads exits on another path, which may excuse that thread from a barrier.
  uint64_t exit_paths() const;
};

// Whether a barrier or join is completed only if no path of the threads concerned is elsewhere, or on those that are
// there.
enum class Matching : uint8_t { Unconditional, Conditional };

struct Threads {
  std::deque<LaunchState> launches;  // by LaunchId
  std::map<ThreadId, LaunchState*> by_handle;
  std::list<ThreadBlock> blocks;  // those that have begun and not finished
  std::deque<StatePtr> runnable;
};

inline LaunchState& Thread::launch() const { return *home->launch; }
inline Thread& thread_of(const SymbolicState& state) { return static_cast<Thread&>(state.thread_data()); }

// Where the condition holds, the current path never gets past the barrier or join that it is at.
void wait_for_ever(SymbolicState& state, Term condition);

}  // namespace gpubmc::encoder
