// What all parts of one round of unrolling share.
#pragma once

#include "core/execution/context.hpp"
#include "core/execution/registry.hpp"
#include "encoder/unroll/barrier_intervals.hpp"
#include "encoder/unroll/bounds.hpp"
#include "encoder/unroll/slice.hpp"

namespace gpubmc::encoder {

struct UnrollContext {
  const Code& code;
  const Options& options;
  const Budget& budget;
  Registry& registry;
  Refinements& refinements;

  Program program{.source = &code.source};
  Terms& terms = *program.terms;
  const Slice slice{code, options, refinements};
  const Bounds bounds{code, options, refinements};
  BarrierIntervals intervals;
  // An assumption was refuted, and the round cannot usefully go on. Every part returns as soon as it sees this.
  bool is_abandoned = false;

  // For --stats.
  uint64_t static_barriers = 0;
  uint64_t static_joins = 0;
  uint64_t commuting_atomics = 0;
  SiteId conditional_barrier = kNone<SiteId>;  // one that only some paths reach
};

}  // namespace gpubmc::encoder
