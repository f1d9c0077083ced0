// What all parts of one round of unrolling share.
#pragma once

#include <algorithm>

#include "core/execution/context.hpp"
#include "core/execution/registry.hpp"
#include "encoder/unroll/barrier_intervals.hpp"
#include "encoder/unroll/bounds.hpp"
#include "encoder/unroll/clocked_order.hpp"
#include "encoder/unroll/compact_code.hpp"

namespace gpubmc::encoder {

struct UnrollContext {
  const Code& code;
  const Options& options;
  const Budget& budget;
  Registry& registry;
  Refinements& refinements;

  Program program{.source = &code.source,
                  .reached = Reached(code.instruction_count),
                  .is_strict = code.is_strict,
                  .warp_size = code.warp_size};
  Terms& terms = *program.terms;
  const Slice slice{code, options, refinements};
  std::vector<std::optional<CompactFunction>> compacted{code.functions.size()};  // when first called
  Bounds bounds{code, options, refinements};
  BarrierIntervals intervals;
  // An assumption was refuted, and the round cannot usefully go on. Every part returns as soon as it sees this.
  bool is_abandoned = false;

  // The reduction `pipelines` is at work in this round.
  const bool resolves_pipelines =
      code.is_asynchronous && options.uses(Reduction::Pipelines) && !refinements.declined_pipelines;
  // Whether the Program gets the edges of agents and phases, which only nodes of accesses can need.
  const bool builds_graph = code.is_asynchronous && (!resolves_pipelines || !refinements.contended.empty());
  ClockedOrder order{code.is_strict, program.concessions};

  // Gives up that reduction, and this round. One concrete run may well show a bug in that block.
  void decline(SiteId site, std::string_view why, ThreadId block) {
    if (std::exchange(is_abandoned, true)) return;
    // Those who wait for a thread that ran out of steps say nothing about the pipeline.
    if (bounds.can_deepen(kStepBound) &&
        std::ranges::find(program.stops, kStepBound, &Stop::bound) != program.stops.end())
      return bounds.deepen(kStepBound);
    refinements.declined_pipelines = code.source.where(site) + ": " + std::string(why);
    refinements.suspects.push_back(block);
  }

  // For --stats.
  uint64_t static_barriers = 0;
  uint64_t static_joins = 0;
  uint64_t resolved_waits = 0;
  uint64_t agents = 0;
  uint64_t commuting_atomics = 0;
  SiteId conditional_barrier = kNone<SiteId>;  // one that only some paths reach
};

}  // namespace gpubmc::encoder
