#include "core/execution/grid.hpp"

#include "core/support/errors.hpp"

namespace gpubmc {

bool Grid::runs(ThreadId thread) const {
  if (!selection || selection->unit == 0) return true;
  const auto is_chosen = [&](size_t at) {
    return block_number(thread) == selection->blocks[at] &&
           rank_in_block(thread) / selection->unit == selection->ranks[at] / selection->unit;
  };
  return is_chosen(0) || is_chosen(1);
}

uint32_t Grid::rank_in_cluster(ThreadId thread) const {
  uint32_t rank = 0;
  for (unsigned axis = 3; axis-- > 0;)
    rank = rank * cluster.extent[axis] + blocks.coordinate(block_number(thread), axis) % cluster.extent[axis];
  return rank;
}

ThreadId Grid::block_in_cluster(ThreadId thread, uint32_t rank) const {
  uint64_t number = 0;
  for (unsigned axis = 3; axis-- > 0;) {
    const uint32_t own = blocks.coordinate(block_number(thread), axis);
    number = number * blocks.extent[axis] + own - own % cluster.extent[axis] + cluster.coordinate(rank, axis);
  }
  return make_id<ThreadId>(index(first) + number * threads.volume());
}

uint32_t Grid::position(ThreadId thread, Position which, unsigned axis) const {
  switch (which) {
    case Position::ThreadIndex: return threads.coordinate(rank_in_block(thread), axis);
    case Position::BlockIndex: return blocks.coordinate(block_number(thread), axis);
    case Position::BlockSize: return threads.extent[axis];
    case Position::GridNumber: return index(first);
    case Position::Device: return device;
    case Position::Cooperative: return is_cooperative ? 1 : 0;
    case Position::ClusterSize: return cluster.extent[axis];
    case Position::Predecessor: return predecessor;
    case Position::GridSize: break;
  }
  return blocks.extent[axis];
}

Place Grid::place(ThreadId thread, uint32_t warp_size) const {
  if (!on_device) return {device, 0, index(thread)};
  if (is_agent()) return origin.place;
  return {device, index(first_in_block(thread)), index(thread) - rank_in_block(thread) % warp_size,
          cluster.volume() > 1 ? index(block_in_cluster(thread, 0)) : 0};
}

Grid agent_grid(FunctionId function, AgentKind kind, const Grid& launch, ThreadId issuer, const Place& place) {
  return {
      .function = function, .on_device = true, .device = place.device, .origin = {kind, issuer, launch.first, place}};
}

Grid host_thread(const Code& code, FunctionId function) { return {.function = function, .device = code.host_device}; }

Grid requested_grid(const Code& code, const Instruction& start, std::span<const uint64_t> operands,
                    const std::optional<Selection>& selection) {
  const auto refuse = [&](const std::string& why) { return InputError(code.source.where(start.site) + ": " + why); };
  Grid grid = host_thread(code, code.function_at(operands[0]));
  if (grid.function == kNone<FunctionId>) throw refuse("a thread is started on something that is not a function");
  if (start.op == Op::Spawn) return grid;
  grid.on_device = true;
  uint64_t size = 1;
  for (unsigned i = 0; i < 6; ++i) {
    (i < 3 ? grid.blocks : grid.threads).extent[i % 3] = static_cast<uint32_t>(operands[1 + i]);
    size = std::min(size * operands[1 + i], kMaxThreads + 1);
    if (size == 0) throw refuse("the launch has no threads");
  }
  if (size > kMaxThreads && !selection) throw refuse(std::string(kTooManyThreads));
  grid.selection = selection;
  grid.shared_bytes = static_cast<uint32_t>(operands[7]);
  grid.device = static_cast<uint32_t>(operands[8]);
  grid.is_cooperative = operands[9] != 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto extent = grid.cluster.extent[axis] = static_cast<uint32_t>(operands[10 + axis]);
    if (extent == 0 || grid.blocks.extent[axis] % extent != 0)
      throw refuse("the grid is not a whole number of clusters");
  }
  grid.predecessor = static_cast<uint32_t>(operands[13]);
  return grid;
}

}  // namespace gpubmc
