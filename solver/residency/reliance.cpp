#include "solver/residency/reliance.hpp"

#include <algorithm>
#include <set>

#include "core/interpreter/replay.hpp"
#include "core/ir/device_functions.hpp"
#include "solver/residency/polls.hpp"

namespace gpubmc::residency {
namespace {

constexpr uint64_t kEventsOfRun = 50'000;

// A launch from the command line counts as cooperative if it does what only such a launch can.
bool synchronises_grid(const Code& code, const Reached& reached) {
  bool asks = false;
  bool meets = false;
  for_each_instruction(code, [&](const Instruction& instruction) {
    asks = asks || (instruction.op == Op::Position && instruction.position == Position::Cooperative);
    const bool joins_blocks =
        (instruction.op == Op::Barrier && instruction.participants == Participants::Counted) ||
        (instruction.access.barrier_use == BarrierUse::BuiltinStep && instruction.access.scope == Scope::Device);
    meets = meets || (joins_blocks && index(instruction.id) < reached.size() && reached[index(instruction.id)]);
  });
  return asks && meets;
}

class Run {
 public:
  Run(const Code& code, const Execution& execution) : code_(code), execution_(execution) {}

  bool rules_out(const std::set<SiteId>& polls) const {
    const bool is_whole = execution_.events.size() < kEventsOfRun;
    if (std::ranges::none_of(execution_.grids, [&](const Grid& grid) { return may_be_split(grid); }))
      return is_whole || code_.is_direct_launch;
    std::set<SiteId> made;
    for (const Event& read : execution_.events) {
      if (read.kind != EventKind::Read || !polls.contains(read.site)) continue;
      if (reads_other_block(read)) return false;
      made.insert(read.site);
    }
    return is_whole && made == polls;
  }

 private:
  // Whether some of its blocks may run while others have not started.
  bool may_be_split(const Grid& grid) const {
    return grid.blocks.volume() > grid.cluster.volume() && (code_.is_direct_launch || !grid.is_cooperative);
  }

  // Also by way of updates.
  bool reads_other_block(const Event& read) const {
    const Grid& grid = execution_.grid_of(read.thread);
    for (EventId source = read.sources[0]; source != kInitialValue && may_be_split(grid);) {
      const Event& write = execution_[source];
      if (grid.contains(write.thread) && distance(read.place, write.place) > Scope::Cluster) return true;
      source = write.is_update ? execution_.events[index(source) - 1].sources[0] : kInitialValue;
    }
    return false;
  }

  const Code& code_;
  const Execution& execution_;
};

}  // namespace

bool blocks_wait_for_each_other(const Code& code, const Context& context, const Reached& reached) {
  std::set<SiteId> sites;
  for (const Instruction* poll : among_reached(polls_of(code, context.options), reached)) {
    if (is_atomic(poll->access.order) || poll->access.is_volatile || poll->op == Op::Call) sites.insert(poll->site);
  }
  if (sites.empty() || (code.is_direct_launch && synchronises_grid(code, reached))) return false;
  const Budget unlimited;
  const Replay run = replay(code, context.options, unlimited, {.max_events = kEventsOfRun});
  return !Run(code, *run.execution).rules_out(sites);
}

}  // namespace gpubmc::residency
