// Explains a hang under --resident: which blocks hold the places of a launch, and which never get one.
#include <fmt/format.h>

#include <algorithm>

#include "core/model/residency.hpp"
#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

constexpr size_t kMaxRuns = 4;

// "block 0 to block 131, block 140 and 3 more"
std::string list_blocks(const Narrator& narrator, const Grid& grid, const std::vector<ThreadId>& blocks) {
  std::vector<std::string> runs;
  size_t next = 0;
  while (next < blocks.size() && runs.size() < kMaxRuns) {
    const size_t first = next++;
    while (next < blocks.size() && grid.block_number(blocks[next]) == grid.block_number(blocks[next - 1]) + 1) ++next;
    if (next - first == 2) --next;
    runs.push_back(narrator.block(blocks[first]) + (next - first > 1 ? " to " + narrator.block(blocks[next - 1]) : ""));
  }
  if (next < blocks.size()) runs.push_back(fmt::format("{} more", blocks.size() - next));
  if (runs.size() == 1) return runs[0];
  return fmt::format("{} and {}", fmt::join(runs.begin(), runs.end() - 1, ", "), runs.back());
}

}  // namespace

std::vector<Cause> taken_places(const Narrator& narrator) {
  std::vector<Cause> causes;
  for (const Grid& grid : narrator.execution().grids) {
    const auto [running, unstarted] = occupancy_of(narrator.execution(), grid);
    if (unstarted.empty() || running.empty()) continue;
    const std::string held = running.size() == 1
                                 ? "holds the only place, and keeps it until it ends"
                                 : fmt::format("hold all {} places, and keep them until they end", running.size());
    causes.push_back(
        {"not-resident", fmt::format("under --resident {}, {} {}; so {} of the launch's {} can never start",
                                     running.size(), list_blocks(narrator, grid, running), held,
                                     list_blocks(narrator, grid, unstarted), grid.blocks.volume())});
  }
  return causes;
}

}  // namespace gpubmc::report
