#include "core/interpreter/ptx_judge.hpp"

#include <algorithm>

#include "core/model/fence_orders.hpp"

namespace gpubmc {
namespace {

// The detector knows less of the order than PTX does, and keeps one pair for each two sites. So the directed accesses
// and the frees of the threads in focus are all paired too.
std::vector<Finding> suspects_of(Scheduler& scheduler, const Witness& witness, const Options& options) {
  const Execution& execution = scheduler.execution();
  std::vector<Finding> suspects;
  const auto suspect = [&](FindingKind kind, EventId first, EventId second) {
    if (options.kinds.has(kind)) suspects.push_back({kind, {first, second}});
  };
  for (const auto& [kind, first, second] : scheduler.recorder().detector().suspects()) suspect(kind, first, second);
  const auto in_focus = [&](EventId id) { return std::ranges::count(witness.focus, execution[id].thread) != 0; };
  std::map<ObjectId, std::vector<EventId>> earlier;
  for (const EventId id : scheduler.directed()) {
    if (!in_focus(id)) continue;
    const Event& now = execution[id];
    for (const EventId other : earlier[now.object]) {
      const Event& before = execution[other];
      if (const auto kind = conflict(before, now)) suspect(*kind, other, id);
      if (must_precede(execution, now, before) || must_precede(execution, before, now))
        suspect(FindingKind::DataRace, other, id);
    }
    earlier[now.object].push_back(id);
  }
  for (size_t at = 0; at < execution.events.size(); ++at) {
    if (execution.events[at].kind != EventKind::Free) continue;
    for (const EventId use : earlier[execution.events[at].object])
      suspect(FindingKind::InvalidAccess, use, make_id<EventId>(at));
  }
  std::ranges::stable_sort(suspects, {},
                           [](const Finding& one) { return std::pair(!is_race(one.kind), one.events[1]); });
  return suspects;
}

}  // namespace

std::vector<Finding> judge_under_ptx(Scheduler& scheduler, const Witness& witness, const Options& options,
                                     const Budget& budget, bool has_ending, Replay& result) {
  Execution& execution = scheduler.execution();
  if (!scheduler.kept_promises()) {
    result.violated = Axiom::ReadsFrom;
  } else if (witness.buffers_loads && !scheduler.dependencies().is_grounded(execution)) {
    result.violated = Axiom::NoThinAir;
  }
  if (result.violated) return {};
  std::vector<Finding> suspects = suspects_of(scheduler, witness, options);
  if (!witness.fence_order && !witness.steps.empty()) {
    Search search = suspects.empty() ? Search::None : order_fences(execution, suspects, budget);
    result.gave_up = search == Search::GaveUp;
    if (search != Search::Found && (has_ending || suspects.empty() || witness.focus.empty()))
      result.gave_up |= order_fences(execution, {}, budget) == Search::GaveUp;
  }
  const PtxAxioms axioms(execution);
  result.violated = axioms.first_violated();
  std::vector<Finding> findings;
  for (Finding& suspect : suspects) {
    if (result.violated || (!findings.empty() && !options.all_findings)) break;
    budget.check();
    if (suspect.events[0] == suspect.events[1]) suspect.lapse = axioms.lapse(suspect.events[0]);
    if (axioms.has(suspect)) findings.push_back(std::move(suspect));
  }
  return findings;
}

}  // namespace gpubmc
