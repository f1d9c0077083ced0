#include "report/explain/iterations.hpp"

#include <algorithm>

#include "report/explain/history.hpp"

namespace gpubmc::report {

Iterations::Iterations(const Code& code, const Execution& execution)
    : code_(code), execution_(execution), repeats_(code.loops.size()) {
  for (const Iteration& iteration : execution.iterations) {
    if (iteration.number > 0) repeats_[index(iteration.loop)] = true;
  }
}

std::vector<Iteration> Iterations::round(EventId event) const {
  std::vector<Iteration> loops;
  for (IterationId at = execution_[origin_of(execution_, event)].iteration; at != kNone<IterationId>;) {
    const Iteration& iteration = execution_.iterations[index(at)];
    const Loop& loop = code_[iteration.loop];
    if (loop.site != kNone<SiteId> && code_.source[loop.site].is_user && !loop.can_idle) loops.push_back(iteration);
    at = iteration.outer;
  }
  std::ranges::reverse(loops);
  return loops;
}

void Iterations::tell_apart(EventId first, EventId second) {
  const std::vector<Iteration> others = round(second);
  for (const Iteration& own : round(first)) {
    const auto other = std::ranges::find(others, own.loop, &Iteration::loop);
    if (other == others.end() || other->number == own.number) continue;
    preferred_ = own.loop;
    return;
  }
}

std::optional<Iteration> Iterations::of(EventId event) const {
  const std::vector<Iteration> loops = round(event);
  if (loops.empty()) return std::nullopt;
  auto found = std::ranges::find(loops, preferred_, &Iteration::loop);
  if (found == loops.end())
    found = std::ranges::find_if(loops, [&](const Iteration& each) -> bool { return repeats_[index(each.loop)]; });
  return found == loops.end() ? loops.front() : *found;
}

}  // namespace gpubmc::report
