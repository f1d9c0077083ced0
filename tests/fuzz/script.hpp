// An asynchronous program as one flat list of commands, each with the threads that run it. Every list is a valid
// program, so a mutation or the shrinker may change any part.
#pragma once

#include <algorithm>

#include "core/execution/outcomes.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::fuzz {

// Four bytes of a region, or one barrier. Indices wrap.
struct Cell {
  enum class Region : uint8_t { Input, Global, Shared, Remote };  // Remote is Shared of the next block of the cluster
  Region region = Region::Shared;
  unsigned index = 0;
  bool adds_rank = false;  // in the block
  bool adds_input = false;
};

inline constexpr unsigned kCellsInRegion = 8;

struct Command {
  // clang-format off
  enum class Kind : uint8_t {
    Load, Store, Add,  // of `cell`, atomic unless `order` is Plain
    Spin,              // until `cell` holds `number`
    Fence, ProxyFence, BlockBarrier, WarpBarrier, Exit,
    Copy, BulkLoad, BulkStore, BulkReduce,  // between `cell`, in shared memory, and `global`
    Commit, Await,                          // of `queue`, leaving `number` groups
    Product, MatrixLoad, MatrixStore,
    Init, Inval, Overwrite, InitFence,
    Arrive, Drop,      // `number` times, expecting `bytes`
    ArriveEarly,  // once, and must not complete the phase
    CopyArrive,        // increments unless `number` is 0
    Wait, Peek,        // for the parity of `number`
    PeekAndWait,
    WaitForOwn,        // for the phase of the thread's last arrival
    ClusterArrive, ClusterWait,
    NumberedArrive, NumberedSync,  // among `number` threads
    Trigger, JoinPredecessor,
  };
  // clang-format on
  enum class Condition : uint8_t { Always, Input, NoInput, Passed, Failed };  // the last two are of the last Peek

  Kind kind = Kind::Load;
  unsigned threads = ~0U;  // a bit for each; those of the second launch follow those of the first
  Cell cell;
  Cell global{Cell::Region::Input};
  Cell barrier;
  unsigned number = 0;
  unsigned bytes = 0;
  bool is_wide = false;  // it accesses two cells as one word
  Order order = Order::Plain;
  Scope scope = Scope::Block;
  Spaces spaces = Spaces::All;
  Queue queue = Queue::Copies;
  Awaited awaited = Awaited::Groups;
  Condition condition = Condition::Always;
};

struct Script {
  std::string idiom;
  unsigned blocks = 1;  // in one cluster
  unsigned threads = 2;
  unsigned warp_size = 2;
  bool has_dependent_launch = false;  // of the same kernel
  bool leaves_cluster = false;        // an exit drops the thread from the cluster's barrier
  bool is_strict = false;
  std::vector<Command> commands;

  unsigned thread_count() const { return blocks * threads * (has_dependent_launch ? 2 : 1); }
  // Whether it depends on a bit that the main thread draws.
  bool has_input() const {
    return std::ranges::any_of(commands, [](const Command& c) {
      return c.cell.adds_input || c.global.adds_input || c.barrier.adds_input ||
             c.condition == Command::Condition::Input || c.condition == Command::Condition::NoInput;
    });
  }
};

// Most are a correct idiom with one mutation or none, rarely two.
Script generate_script(uint64_t seed);

struct ScriptCode {
  Code code;
  std::vector<Observed> observed;  // a digest of what each thread has loaded, then the global cells that may be written
};

// The main thread asserts that the final state is not `forbidden`, if one is given. Command N is at line N + 1.
ScriptCode lower(const Script& script, const std::vector<uint64_t>* forbidden = nullptr);
std::string print(const Script& script);

}  // namespace gpubmc::fuzz
