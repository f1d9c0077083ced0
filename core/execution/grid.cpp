#include "core/execution/grid.hpp"

#include "core/support/errors.hpp"

namespace gpubmc {

uint32_t Grid::position(ThreadId thread, Position which, unsigned axis) const {
  switch (which) {
    case Position::ThreadIndex: return threads.coordinate(rank_in_block(thread), axis);
    case Position::BlockIndex: return blocks.coordinate(block_number(thread), axis);
    case Position::BlockSize: return threads.extent[axis];
    case Position::GridNumber: return index(first);
    case Position::Device: return device;
    case Position::Cooperative: return is_cooperative ? 1 : 0;
    case Position::GridSize: break;
  }
  return blocks.extent[axis];
}

Place Grid::place(ThreadId thread, uint32_t warp_size) const {
  if (!on_device) return {device, 0, index(thread)};
  return {device, index(first_in_block(thread)), index(thread) - rank_in_block(thread) % warp_size};
}

Grid host_thread(const Code& code, FunctionId function) { return {.function = function, .device = code.host_device}; }

Grid requested_grid(const Code& code, const Instruction& start, std::span<const uint64_t> operands) {
  const auto refuse = [&](const std::string& why) { return InputError(code.source.where(start.site) + ": " + why); };
  Grid grid = host_thread(code, code.function_at(operands[0]));
  if (grid.function == kNone<FunctionId>) throw refuse("a thread is started on something that is not a function");
  if (start.op == Op::Spawn) return grid;
  grid.on_device = true;
  uint64_t size = 1;
  for (unsigned i = 0; i < 6; ++i) {
    (i < 3 ? grid.blocks : grid.threads).extent[i % 3] = static_cast<uint32_t>(operands[1 + i]);
    size *= operands[1 + i];
    if (size == 0) throw refuse("the launch has no threads");
    if (size > kMaxThreads) throw refuse("the launch has more than " + std::to_string(kMaxThreads) + " threads");
  }
  grid.shared_bytes = static_cast<uint32_t>(operands[7]);
  grid.device = static_cast<uint32_t>(operands[8]);
  grid.is_cooperative = operands[9] != 0;
  return grid;
}

}  // namespace gpubmc
