// What one symbolic run of a program leaves to be proved. Each access and barrier of a kernel is there once, for all
// threads, all blocks and all iterations of the summarised loops round it.
#pragma once

#include <numeric>
#include <set>

#include "core/execution/finding.hpp"
#include "core/execution/grid.hpp"
#include "solver/summary/algebra/algebra.hpp"

namespace gpubmc::summary {

// A summarised loop.
struct Level {
  uint32_t loop = 0;  // its position, as of a Step
  Form counter;
  bool operator==(const Level&) const = default;
};

using Nest = std::vector<Level>;  // the outermost first

// An instruction of a kernel. Where two are in the same iterations of the loops that they share, `position` orders
// them.
struct Step {
  const Instruction* instruction = nullptr;
  Nest nest;
  uint32_t position = 0;
  Condition guard;
};

// Of an object that other threads can reach.
struct Access : Step {
  ObjectId object{};
  Space space = Space::Global;
  Form offset;
  std::optional<Form> value;  // of a Store that allows equal ones
  std::optional<Form> group;  // of a copy's: it is made at any time until a wait covers that
  bool by_any_lane = false;
  bool is_unordered = false;     // by an agent of a pipeline: it is not known to be ordered with anything in the launch
  bool relies_on_order = false;  // of a load: the value that the summary gives it is wrong if it races
  std::optional<Form> offered;   // of a plain store to shared memory, for the loads after it
  // Of a load that took such a value from outside a loop: the outermost loop that the store is not in.
  std::optional<uint32_t> passed_into;
};

struct Barrier : Step {
  Form mask;  // of a warp's
};

// A word that atomic additions cannot make wrap, and that nothing else writes before the last of them.
struct Counter {
  ObjectId object{};
  int64_t offset = 0;
  uint8_t size = 0;
  auto operator<=>(const Counter&) const = default;
};

// An addition to a counter. It *reserves* as many values as it adds, from the one that it returns on, and no two
// reserve the same.
struct Draw : Step {
  Counter counter;
  Form amount;
  Form first;  // one atom of the coordinates, unless the result is not needed
  // Its thread leaves the innermost loop round it once it has drawn a value above this.
  std::optional<Int> limit;
  std::optional<Int> wraps_at;  // of an increment: the least value that it may turn into 0
};

// For the thread's copies.
struct Wait : Step {
  Form commits;
  uint32_t pending = 0;
};

// Something that must be impossible: a finding or, without a kind, a point beyond which the summary says nothing.
struct Doubt {
  Condition guard;
  Condition condition = kAlways;
  std::optional<FindingKind> kind;
  SiteId site = kNone<SiteId>;
  std::string what;
  Nest nest;
  uint32_t position = 0;       // as of a Step
  size_t launches_before = 0;  // of the host's
  double work_before = 0;
  bool is_caveat = false;  // the proof stands even if it is possible, and says so
  // In a pipeline: a thread stops, which the block's own proof may rule out instead. It gets there by `edge`, if any.
  bool is_stop = false;
  const Edge* edge = nullptr;
};

// What a pipeline's summary leaves to the proof of one block; see prove/one_block.hpp.
struct Handover {
  enum class Place : uint8_t { Shared, Stack, Global, Known };
  // An access. It is Known if it loads a constant from a constant place, which the launch does not write.
  struct Use {
    const Instruction* instruction = nullptr;
    Place place = Place::Shared;
    ObjectId object{};
    uint32_t offset = 0;
    uint64_t value = 0;
  };
  std::vector<Use> uses;
  std::vector<const Edge*> edges;  // of branches, that a thread may take
  std::vector<Form> arguments;
  ObjectId last_object{};  // that exists at the launch
};

// How a thread gets from the start of a summarised loop to any iteration of it.
struct Leap {
  struct Cell {
    ObjectId object{};
    int64_t offset = 0;
    uint8_t size = 0;
    Form value;
  };
  Moment moment;  // of the first iteration
  Level level;
  Form last;  // the counter of the iteration that leaves
  std::vector<std::pair<Operand, Form>> registers;
  std::vector<Cell> cells;
};

struct Launch {
  Moment moment;
  Grid grid;  // less its blocks
  std::array<Form, 3> blocks;
  std::array<Form, 3> thread_index;
  std::array<Form, 3> block_index;
  Condition guard;  // it is made, and has the block
  std::vector<Access> accesses;
  std::vector<Barrier> barriers;
  std::vector<Wait> waits;
  std::vector<Draw> draws;
  std::vector<Step> fences;      // outside summarised loops
  std::vector<Condition> facts;  // that hold of every thread in every iteration; only a proof about draws needs them
  std::vector<Leap> leaps;       // over its outermost loops
  std::vector<Doubt> doubts;
  std::optional<Handover> pipeline;
  Nest host_loops;                // round the launch
  bool is_whole = false;          // its kernel has run to the end
  bool follows_shuffles = false;  // what a thread does rests on the other lanes of its warp
  double work_before = 0;

  // Of the thread in its block.
  Form rank(Algebra& algebra) const {
    const auto [x, y, z] = grid.threads.extent;
    return algebra.add(algebra.add(thread_index[0], thread_index[1], x), thread_index[2], Int{x} * y);
  }
  // Its index along that axis.
  Form index_of(Algebra& algebra, Form rank, unsigned axis) const {
    const auto& extent = grid.threads.extent;
    const Int stride = std::accumulate(extent.begin(), extent.begin() + axis, Int{1}, std::multiplies());
    return algebra.modulo(algebra.floor(rank, {stride}), {extent[axis]});
  }
};

struct Input {
  Moment moment;
  Form value;
  unsigned width = 0;
};

struct Summary {
  std::deque<Launch> launches;  // less those that repeat an earlier one
  std::vector<Doubt> doubts;    // of host threads
  std::vector<Leap> leaps;
  std::vector<Input> inputs;
  std::set<std::pair<InstructionId, Condition>> visits;  // the accesses and barriers of kernels, with their guards
  Condition breaks_assumption = kNever;
  bool is_cut = false;  // the run ended early, as the last doubt says
  bool has_unknown_trip_count = false;
  double work = 0;  // about how many instructions all threads execute
};

}  // namespace gpubmc::summary
