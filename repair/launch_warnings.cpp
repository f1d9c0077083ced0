#include "repair/launch_warnings.hpp"

#include <algorithm>
#include <set>

#include "core/interpreter/replay.hpp"

namespace gpubmc::repair {

std::vector<std::string> launch_warnings(const std::vector<Code>& programs, const std::vector<Strength>& chosen,
                                         Context& context) {
  constexpr uint64_t kEvents = 100'000;
  bool has_one_block = true;
  bool has_one_warp = true;
  bool shares_global_atomics = false;
  std::optional<std::string> narrow_atomic;
  for (const Code& code : programs) {
    const auto execution = replay(code, context.options, context.budget, {.max_events = kEvents}).execution;
    for (const Grid& grid : execution->grids) {
      has_one_block &= grid.blocks.volume() == 1;
      has_one_warp &= grid.threads.volume() <= code.warp_size;
    }
    std::set<std::pair<uint32_t, uint32_t>> blocks;
    for (const Event& event : execution->events) {
      if (!event.is_access() || !is_atomic(event.order) || event.space != Space::Global || index(event.thread) == 0)
        continue;
      blocks.emplace(event.place.device, event.place.block);
      shares_global_atomics = true;
      if (event.scope <= Scope::Block && !narrow_atomic) narrow_atomic = code.source.where(event.site);
    }
    has_one_block &= blocks.size() <= 1;
  }
  std::vector<std::string> warnings;
  const bool chose_block = std::ranges::count(chosen, Scope::Block, &Strength::scope) != 0;
  if (has_one_block && (narrow_atomic || (chose_block && shares_global_atomics))) {
    warnings.push_back((narrow_atomic ? *narrow_atomic + ": " : "") +
                       "block scope suffices here because only one block is launched; if blocks are to share this "
                       "memory, add a launch with more, such as --launch 2/2");
  }
  if (has_one_warp && std::ranges::count(chosen, BarrierExtent::Warp, &Strength::extent) != 0) {
    warnings.emplace_back(
        "__syncwarp() suffices here because each block is one warp; if blocks can be larger, write __syncthreads() or "
        "add a launch such as --launch 1/64");
  }
  return warnings;
}

}  // namespace gpubmc::repair
