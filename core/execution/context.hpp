// What travels with one check: its options, its budget and its counters. There are no globals.
#pragma once

#include "core/execution/options.hpp"
#include "core/execution/verdict.hpp"
#include "core/support/budget.hpp"
#include "core/support/stats.hpp"

namespace gpubmc {

struct Context {
  Options options;
  const Budget& budget;
  Stats stats;

  // For --stats. Each round of unrolling starts the record afresh.
  void reset_reduction_stats();
  // `what` names the things counted. A count of 0 is not recorded.
  void applied(Reduction reduction, const std::string& what, uint64_t count = 1);
  void declined(Reduction reduction, std::string why);
  // Once a reduction has seen the whole program: if it is on and has said nothing, it had nothing to apply to.
  void close_reduction_stats(Reduction reduction);
};

}  // namespace gpubmc
