// Explains the invalid accesses that only the order of events makes so; see Lapse.
#include <fmt/format.h>

#include "report/explain/barrier_states.hpp"
#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

void block_exited(Explanation& result, const Narrator& narrator, const Event& access, const ObjectInfo& object) {
  const Execution& execution = narrator.execution();
  const std::string owner = narrator.block(object.owner);
  result.message = fmt::format("access to the shared memory of {}, which may have exited", owner);
  Cause cause{"block-exited", fmt::format("every thread of {} can exit before this access; ", owner)};
  const Event& origin = execution[origin_of(execution, id_of(execution, access))];
  if (origin.place.block != index(object.owner)) {
    cause.text += "the cluster must synchronise after it, as by `cluster.sync()`, before that block ends";
  } else {
    cause.text += fmt::format("some thread must wait for the {} first", traits(access.agent).name);
  }
  cause.event = last_before(execution, kNoEvent, [&](const Event& event) {
    return event.kind == EventKind::End && !is_by_agent(event) && event.place.block == index(object.owner);
  });
  result.causes.push_back(cause);
}

void barrier_overwritten(Explanation& result, const Narrator& narrator, EventId id) {
  const Execution& execution = narrator.execution();
  const Event& access = execution[id];
  const EventId live = last_before(execution, id, [&](const Event& event) {
    return event.kind == EventKind::Write && event.barrier_use != BarrierUse::None && overlap(event, access);
  });
  result.message =
      fmt::format("{} is {} while it is a live mbarrier", narrator.barrier(live == kNoEvent ? access : execution[live]),
                  access.barrier_use == BarrierUse::Init ? "initialised again" : "overwritten");
  result.causes.push_back(
      {"barrier-overwritten", "PTX asks for an `mbarrier.inval` before a barrier's memory is used again", {}, live});
  result.causes.push_back(only_when_strict(Concession::BarrierReuse));
}

void phase_not_tested(Explanation& result, const Narrator& narrator, EventId id) {
  const Event& step = narrator.execution()[narrator.whole(id)];
  const uint32_t phase = effect_of(narrator.execution(), step).phase;
  result.message = fmt::format("arrival in phase {} of {} before any test has seen phase {} complete", phase,
                               narrator.barrier(step), (phase - 1) & phase_word::kPhase.mask());
  result.causes.push_back(
      {"phase-not-tested", "PTX asks that a test succeeds for each phase before the arrivals of the next one"});
  result.causes.push_back(only_when_strict(Concession::UntestedPhase));
}

}  // namespace

Explanation explain_lapse(const Narrator& narrator, const Finding& finding) {
  const EventId id = finding.events[0];
  const Event& access = narrator.execution()[id];
  const ObjectInfo& object = *narrator.info(access.object);
  Explanation result{.sites = {narrator.step(id)}};
  switch (finding.lapse) {
    case Lapse::BlockNotStarted:
      result.message =
          fmt::format("access to the shared memory of {}, which may not have started", narrator.block(object.owner));
      result.causes.push_back({"block-not-started",
                               "nothing that block does comes before this access; the cluster must synchronise first, "
                               "as by `cluster.sync()`, for which a relaxed arrival is enough"});
      break;
    case Lapse::BlockExited: block_exited(result, narrator, access, object); break;
    case Lapse::BarrierOverwritten: barrier_overwritten(result, narrator, id); break;
    case Lapse::PhaseNotTested: phase_not_tested(result, narrator, id); break;
    case Lapse::None: break;
  }
  return result;
}

}  // namespace gpubmc::report
