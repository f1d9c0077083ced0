#include "core/execution/context.hpp"

#include <algorithm>

namespace gpubmc {
namespace {

constexpr size_t kMaxObstacles = 4;

}  // namespace

void Context::reset_reduction_stats() {
  for (const ReductionInfo& info : kReductions)
    stats.reductions[std::string(info.name)] = {.is_on = options.uses(info.reduction)};
}

void Context::close_reduction_stats(Reduction reduction) {
  ReductionStats& own = stats.reductions[std::string(name(reduction))];
  if (own.is_on && own.effects.empty() && own.obstacles.empty())
    own.obstacles.emplace_back(kReductions[static_cast<size_t>(reduction)].if_idle);
}

void Context::applied(Reduction reduction, const std::string& what, uint64_t count) {
  if (count != 0) stats.reductions[std::string(name(reduction))].effects[what] += count;
}

void Context::declined(Reduction reduction, std::string why) {
  std::vector<std::string>& known = stats.reductions[std::string(name(reduction))].obstacles;
  if (known.size() < kMaxObstacles && std::ranges::find(known, why) == known.end()) known.push_back(std::move(why));
}

}  // namespace gpubmc
