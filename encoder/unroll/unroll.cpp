#include "encoder/unroll/unroll.hpp"

#include "encoder/unroll/thread_scheduler.hpp"

namespace gpubmc::encoder {
namespace {

void record_reductions(const UnrollContext& unrolling, Context& context) {
  context.applied(Reduction::Slice, "instructions whose values are not built", unrolling.slice.values_left_out());
  context.applied(Reduction::Footprints, "commuting atomics that are no events", unrolling.commuting_atomics);
  if (unrolling.resolves_pipelines) {
    context.applied(Reduction::Pipelines, "waits at split barriers that order accesses statically",
                    unrolling.resolved_waits);
    context.applied(Reduction::Pipelines, "agents", unrolling.agents);
  } else if (unrolling.refinements.declined_pipelines) {
    context.declined(Reduction::Pipelines, *unrolling.refinements.declined_pipelines);
  }
  if (!context.options.uses(Reduction::Phases)) return;
  context.applied(Reduction::Phases, "barrier instances that order accesses statically", unrolling.static_barriers);
  context.applied(Reduction::Phases, "joins that order accesses statically", unrolling.static_joins);
  if (unrolling.conditional_barrier != kNone<SiteId>) {
    context.declined(Reduction::Phases, unrolling.code.source.where(unrolling.conditional_barrier) +
                                            ": only some paths reach this barrier");
  }
}

}  // namespace

std::optional<Program> unroll(const Code& code, Context& context, Registry& registry, Refinements& refinements) {
  UnrollContext unrolling{code, context.options, context.budget, registry, refinements};
  if (!ThreadScheduler(unrolling).run()) return std::nullopt;
  record_reductions(unrolling, context);
  return std::move(unrolling.program);
}

}  // namespace gpubmc::encoder
