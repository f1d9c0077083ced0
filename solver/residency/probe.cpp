#include "solver/residency/probe.hpp"

#include <algorithm>

#include "core/interpreter/replay.hpp"
#include "solver/residency/ungated.hpp"

namespace gpubmc::residency {
namespace {

constexpr uint64_t kGlanceEvents = 50'000;

bool has_own_spinner(const Code& code, const Execution& execution) {
  return std::ranges::any_of(execution.threads, [&](const auto& thread) {
    const ThreadState& state = thread.second;
    return state.ending == Ending::Spinning && execution.grids[state.grid].on_device &&
           index(state.site) < code.source.sites.size();
  });
}

std::vector<ThreadId> last_blocks(const Execution& execution, uint64_t places) {
  std::vector<ThreadId> firsts;
  for (const Grid& grid : execution.grids) {
    const uint64_t size = grid.threads.volume();
    for (uint64_t block = 1; grid.size() > places * size && block <= places; ++block)
      firsts.push_back(make_id<ThreadId>(index(grid.first) + grid.size() - block * size));
  }
  return firsts;
}

}  // namespace

std::vector<Finding> probe(const Code& code, const Code& gated, const Context& context, Effort effort) {
  Witness witness{.registry = std::make_shared<Registry>(gated)};
  const uint64_t whole = witness.max_events;
  const auto run = [&](uint64_t events) {
    witness.max_events = events;
    return replay(gated, context.options, context.budget, witness);
  };
  const auto run_further = [&](Replay glance) {
    const bool was_cut = glance.execution->events.size() >= kGlanceEvents;
    if (glance.findings.empty() && was_cut && (effort == Effort::Whole || has_own_spinner(code, *glance.execution)))
      return run(whole);
    return glance;
  };
  const Replay in_order = run(kGlanceEvents);
  const uint32_t places = context.options.resident.value_or(0);
  std::vector<ThreadId> focus = last_blocks(*in_order.execution, places);
  if (const Replay ended = run_further(in_order); !ended.findings.empty() || focus.empty()) {
    if (!ended.findings.empty()) return ungated(code, context.options, ended.findings);
    focus = last_blocks(*ended.execution, places);
  }
  if (focus.empty()) return {};
  witness.focus = std::move(focus);
  return ungated(code, context.options, run_further(run(kGlanceEvents)).findings);
}

bool hangs_anyway(const Code& code, const Context& context) {
  const std::vector<Finding> found = replay(code, context.options, context.budget, {}).findings;
  return std::ranges::count(found, FindingKind::Hang, &Finding::kind) != 0;
}

}  // namespace gpubmc::residency
